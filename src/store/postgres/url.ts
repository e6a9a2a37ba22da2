import { UserError } from "../../model/user-error.js";

/** Checks the `db` setting. No message quotes it, since a password could be anywhere in a bad URL. */
export function databaseUrl(given: string): string {
  const text = given
    .trim()
    .replace(/^(postgres(?:ql)?)(\+\w+)?:/i, (_, scheme: string) => `${scheme.toLowerCase()}:`)
    // With a socket's folder among the options there is often no host, which a URL must have.
    .replace(/@(?=\/[^@]*[?&]host=)/, "@localhost");
  if (!/^postgres(ql)?:\/\//.test(text))
    throw new UserError("db must be a URL such as postgres://user:password@host:5432/database");
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.hash !== "" || url.pathname.includes("@") || /^[^=]*@/.test(url.search)) {
    throw new UserError(
      "db is not a valid URL. Check its host and port, and in a password write / as %2F, # as %23 and ? as %3F",
    );
  }
  return text;
}

/** Its other options stay, such as those for TLS. */
export function withoutSecrets(text: string): string {
  const url = new URL(text);
  url.password = "";
  for (const name of [...url.searchParams.keys()]) if (/password/i.test(name)) url.searchParams.delete(name);
  return url.href;
}

/** For messages: it has none of the URL's options either. */
export function databaseName(text: string): string {
  const { protocol, username, host, pathname } = new URL(text);
  return `${protocol}//${username && `${username}@`}${host}${pathname}`;
}
