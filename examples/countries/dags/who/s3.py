"""One signed S3 request, so that the project runs with nothing installed. With boto3, replace `request`."""

from __future__ import annotations

import hashlib
import hmac
from datetime import datetime, timezone
from urllib.error import HTTPError
from urllib.parse import quote, urlsplit
from urllib.request import Request, urlopen

from airflow.hooks.base import BaseHook

TIMEOUT_SECONDS = 60


def request(method: str, path: str, body: bytes | None = None) -> bytes:
    """`path` is /bucket/key. The keys and the address come from the connection aws_default."""
    connection = BaseHook.get_connection("aws_default")
    if not connection.login or not connection.password:
        raise ValueError(
            "The connection aws_default needs a key as its login, and its secret as the password"
        )
    extra = connection.extra_dejson
    region = extra.get("region_name", "us-east-1")
    endpoint = extra.get("endpoint_url", f"https://s3.{region}.amazonaws.com")
    url = endpoint.rstrip("/") + quote(path)

    headers = {
        "host": urlsplit(url).netloc,
        "x-amz-content-sha256": hashlib.sha256(body or b"").hexdigest(),
        "x-amz-date": datetime.now(timezone.utc).strftime("%Y%m%dT%H%M%SZ"),
    }
    if "aws_session_token" in extra:
        headers["x-amz-security-token"] = extra["aws_session_token"]
    headers["authorization"] = authorization(
        method, url, headers, region, connection.login, connection.password
    )
    headers["content-type"] = "text/csv"
    try:
        with urlopen(Request(url, body, headers, method=method), timeout=TIMEOUT_SECONDS) as response:
            return bytes(response.read())
    except HTTPError as error:
        raise OSError(f"S3 answered {error.code} {error.reason} to {method} s3:/{path}") from None


def authorization(method: str, url: str, headers: dict[str, str], region: str, key: str, secret: str) -> str:
    """AWS Signature Version 4."""
    time = headers["x-amz-date"]
    scope = [time[:8], region, "s3", "aws4_request"]
    names = ";".join(sorted(headers))
    lines = "".join(f"{name}:{value}\n" for name, value in sorted(headers.items()))
    canonical = "\n".join([method, urlsplit(url).path, "", lines, names, headers["x-amz-content-sha256"]])
    signed = "\n".join(
        ["AWS4-HMAC-SHA256", time, "/".join(scope), hashlib.sha256(canonical.encode()).hexdigest()]
    )
    digest = f"AWS4{secret}".encode()
    for part in [*scope, signed]:
        digest = hmac.digest(digest, part.encode(), "sha256")
    credential = "/".join([key, *scope])
    return f"AWS4-HMAC-SHA256 Credential={credential}, SignedHeaders={names}, Signature={digest.hex()}"
