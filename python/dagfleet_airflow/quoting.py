"""Filters that keep a value from a row, a conf, an output or a variable as text in the code around it.

The export works out where each value stands, and adds the filter for that place. `params` names the
params that a value is made of: unless the run's conf gives one of them, it is the author's own text.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from urllib.parse import quote

from jinja2 import pass_context

from .compat import Loose, connection

_NUMBER = r"[-+]?[0-9][0-9.:-]*"
_PLAIN = rf"{_NUMBER}|(?!-)[\w@%+=:,./-]+"
_SHELL_RULES = {
    "nothing": (r"(?!)", "no value from outside"),
    "segment": (r"(?a)\w[\w.+-]*", "only part of a name"),
    "number": (_NUMBER, "only a number"),
    "name": (r"(?a)\w+", "only letters, digits and _"),
    "plain": (_PLAIN, "only a plain word"),
    "phrase": (r"[\w@%+=:,./ -]*", "only plain words and spaces"),
    "format": (r"[^%\\]*", "only text with no % or \\"),
}


def _refuse(reason: str) -> ValueError:
    """The message never quotes the value, which may be a secret."""
    return ValueError(f"A value from outside {reason}. If you trust the value, add | safe.")


def shell(
    text: str,
    inside: str = "bare",
    only: Sequence[str] = (),
    prefix: str = "",
    backticks: int = 0,
    bare_if: str = r"[\w./:@+,-]+",
) -> str:
    for rule in only:
        pattern, allowed = _SHELL_RULES[rule]
        if not re.fullmatch(pattern, text):
            raise _refuse(f"stands where the command takes {allowed}")
    single = text.replace("'", "'\\''")
    double = re.sub(r'[\\"$`]', r"\\\g<0>", text)
    quoted = {
        "bare": text if bare_if and re.fullmatch(bare_if, text, re.ASCII) else f"'{single}'",
        "single": single,
        # Bash marks text with two control characters, and garbles them in an array's double quotes.
        "double": re.sub("[\x01\x7f]", "\"'\\g<0>'\"", double),
        "operand": f'"{double}"',
        "ansi": f"''{single}'$'",
        "comment": re.sub(r"(?a)[^\w .,:/@=+-]", "?", text),
        "raw": text,
    }
    written = prefix + quoted[inside]
    for _ in range(backticks):
        written = re.sub(r"[\\`]", r"\\\g<0>", written)
    return written


def plain_word(value: Loose) -> Loose:
    is_harmless = hasattr(value, "__html__") or isinstance(value, (date, timedelta))
    return value if is_harmless else shell(str(value), "raw", ["plain"])


def sql(text: str, context: Loose, inside: str = "bare") -> str:
    """`inside` is a quote, `comment`, `bare`, or `word` for the rest of a name."""
    if inside == "comment":
        return re.sub(r"(?a)[^\w .:+-]", "?", text) or " "
    if inside in ("bare", "word"):
        name = r"[A-Za-z_]\w*(\.[A-Za-z_]\w*){0,3}" + (r"|\w+" if inside == "word" else "")
        if not re.fullmatch(rf"(?ai)-?\d+(\.\d+)?(e[+-]?\d+)?|{name}", text):
            raise _refuse("stands outside quotes in SQL, where only a number or a plain name passes")
        return f" {text}" if text.startswith("-") else text
    if re.search(r"""['"`\\\r\n%]""", text):
        kind = _database_of(context)
        if kind not in ("postgres", "sqlite") and re.search(r"""['"`\\\r\n]""", text):
            raise _refuse("holds a quote, a backslash or a line break, so here it must go in parameters")
        if kind == "postgres" and getattr(context["task"], "parameters", None):
            text = text.replace("%", "%%")
    return text.replace(inside, inside * 2)


def _database_of(context: Loose) -> str | None:
    task = context["task"]
    conn_id = getattr(task, "conn_id", None)
    return connection(task.render_template(conn_id, context.get_all())).conn_type if conn_id else None


def identifier(text: str, context: Loose) -> str:
    return '"' + sql(text, context, '"') + '"'


def path(text: str) -> str:
    parts = text.split("/")
    # A dot at either end could join one of the author's.
    if ".." in parts or "." in (parts[0], parts[-1]):
        raise _refuse("would lead out of its folder")
    return text


def prefix(text: str) -> str:
    if not text:
        raise _refuse("is empty, so the prefix would delete more than was meant")
    return text


def in_json(text: str, inside: str = "bare") -> str:
    if inside == "string":
        return json.dumps(text, ensure_ascii=False)[1:-1]
    try:
        json.loads(text)
    except ValueError:
        raise _refuse("stands outside quotes in JSON, and is not JSON") from None
    return text


def _filter(convert: Callable[..., str], needs_context: bool = False) -> Loose:
    def apply(context: Loose, value: Loose, *args: Loose, params: Sequence[str] = (), **more: Loose) -> str:
        text = str(value)
        if params and not any(name in (context["dag_run"].conf or {}) for name in params):
            return text
        if "\0" in text:
            raise _refuse("holds a NUL character")
        return convert(text, *([context] if needs_context else []), *args, **more)

    return pass_context(apply)


FILTERS = {
    "in_shell": _filter(shell),
    "in_sql": _filter(sql, needs_context=True),
    "identifier": _filter(identifier, needs_context=True),
    "in_url": _filter(lambda text: quote(text, safe="!*'()")),
    "in_wildcard": _filter(lambda text: re.sub(r"[*?[]", r"[\g<0>]", text)),
    "in_regex": _filter(re.escape),
    "in_path": _filter(path),
    "in_prefix": _filter(prefix),
    "in_json": _filter(in_json),
}
