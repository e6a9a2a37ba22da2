import { text as readAll } from "node:stream/consumers";
import { connectionText, parseConnection } from "../../model/connection.js";
import { isSensitiveName, SHORTEST_SECRET, withoutSecrets } from "../../model/sensitive.js";
import { didYouMean } from "../../model/suggest.js";
import { UserError } from "../../model/user-error.js";
import { withStore } from "../../project/open-store.js";
import { namesInFile, type SecretKind, textInFile } from "../../project/secret-files.js";
import type { Settings } from "../../project/settings.js";
import { audit } from "../audit.js";
import type { Invocation } from "../command.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { print } from "../output/text.js";

const PREFIXES = { connections: "AIRFLOW_CONN_", variables: "AIRFLOW_VAR_" } as const;
const NOUNS = { connections: "connection", variables: "variable" } as const;

interface Listed {
  readonly name: string;
  readonly source: "environment" | "file" | "stored";
}

export async function list(kind: SecretKind, { settings, options }: Invocation): Promise<ExitStatus> {
  const all = await allOf(kind, settings);
  const width = all.reduce((most, { name }) => Math.max(most, name.length), 0);
  const lines = all.map(({ name, source }) => `${name.padEnd(width)}  ${source}`);
  await print(`${options.json ? JSON.stringify(all) : lines.join("\n") || `There are no ${kind}.`}\n`);
  return EXIT.fine;
}

export async function get(
  kind: SecretKind,
  { settings, options, args: [name = ""] }: Invocation<{ readonly reveal?: boolean }>,
): Promise<ExitStatus> {
  const text =
    outsideStore(kind, settings, name) ?? (await withStore(settings, (store) => store[kind].get(name)));
  if (text === undefined) throw await missing(kind, settings, name);
  if (options.reveal)
    await withStore(settings, (store) => audit(store, { action: `reveal_${NOUNS[kind]}`, target: name }));
  const shown = (data: unknown, under?: string) => (options.reveal ? data : withoutSecrets(data, under));
  if (kind === "variables") {
    const value = shown(text, name);
    await print(`${options.json ? JSON.stringify({ name, value }) : value}\n`);
  } else {
    const fields = shown(JSON.parse(connectionText(parseConnection(name, text))));
    await print(`${JSON.stringify(fields, null, options.json ? 0 : 2)}\n`);
  }
  return EXIT.fine;
}

export async function set(
  kind: SecretKind,
  { settings, options, args: [name = "", given] }: Invocation,
): Promise<ExitStatus> {
  if (!/^[^\p{C}]{1,250}$/u.test(name)) throw new UserError("a name is 1 to 250 printable characters");
  const text = given === undefined || given === "-" ? await fromInput() : given;
  const password = kind === "connections" ? parseConnection(name, text).password : undefined;
  await withStore(settings, (store) =>
    store.transaction(async (inside) => {
      await inside[kind].set(name, text);
      await audit(inside, { action: `set_${NOUNS[kind]}`, target: name });
    }),
  );
  const secret = kind === "variables" && isSensitiveName(name) ? text : password;
  if (secret && secret.length < SHORTEST_SECRET)
    process.stderr.write(`A secret of fewer than ${SHORTEST_SECRET} characters is not masked in logs.\n`);
  if (outsideStore(kind, settings, name) !== undefined)
    process.stderr.write(`The environment or the ${kind} file also has "${name}", and comes first.\n`);
  await print(`${options.json ? JSON.stringify({ stored: name }) : `Stored the ${NOUNS[kind]} ${name}.`}\n`);
  return EXIT.fine;
}

export async function remove(
  kind: SecretKind,
  { settings, options, args: [name = ""] }: Invocation,
): Promise<ExitStatus> {
  const wasStored = await withStore(settings, (store) =>
    store.transaction(async (inside) => {
      const isGone = await inside[kind].delete(name);
      if (isGone) await audit(inside, { action: `delete_${NOUNS[kind]}`, target: name });
      return isGone;
    }),
  );
  if (!wasStored) {
    if (outsideStore(kind, settings, name) === undefined) throw await missing(kind, settings, name);
    throw new UserError(`"${name}" is not stored: it comes from the environment or the ${kind} file`);
  }
  await print(
    `${options.json ? JSON.stringify({ deleted: name }) : `Deleted the ${NOUNS[kind]} ${name}.`}\n`,
  );
  return EXIT.fine;
}

async function fromInput(): Promise<string> {
  if (process.stdin.isTTY) process.stderr.write("Type the value, then Enter and Ctrl-D:\n");
  const text = (await readAll(process.stdin)).replace(/\r?\n$/, "");
  if (text === "") throw new UserError('there is no value: give one, or pipe it in. For empty text, give ""');
  return text;
}

function outsideStore(kind: SecretKind, settings: Settings, name: string): string | undefined {
  return settings.env[PREFIXES[kind] + name.toUpperCase()] ?? textInFile(settings, kind, name);
}

/** In the order in which they are looked for. */
async function allOf(kind: SecretKind, settings: Settings): Promise<Listed[]> {
  const prefix = PREFIXES[kind];
  const inEnv = Object.keys(settings.env).filter((name) => name.startsWith(prefix));
  const stored = await withStore(settings, (store) => store[kind].names());
  return [
    ...inEnv
      .sort()
      .map((name): Listed => ({ name: name.slice(prefix.length).toLowerCase(), source: "environment" })),
    ...namesInFile(settings, kind).map((name): Listed => ({ name, source: "file" })),
    ...stored.map((name): Listed => ({ name, source: "stored" })),
  ];
}

async function missing(kind: SecretKind, settings: Settings, name: string): Promise<UserError> {
  const names = (await allOf(kind, settings)).map((each) => each.name);
  return new UserError(`there is no ${NOUNS[kind]} "${name}".${didYouMean(name, names)}`);
}
