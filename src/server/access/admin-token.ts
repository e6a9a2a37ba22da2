import { UserError } from "../../model/user-error.js";
import { newToken } from "./secrets.js";

/** Takes DAGFLEET_TOKEN out of `env`, or else tasks would inherit it and could print it to any viewer. */
export function takeAdminToken(env: NodeJS.ProcessEnv): { token: string; isGenerated: boolean } {
  const given = env.DAGFLEET_TOKEN?.trim();
  delete env.DAGFLEET_TOKEN;
  if (!given) return { token: newToken(), isGenerated: true };
  if (!/^[!-~]+$/.test(given)) {
    throw new UserError("DAGFLEET_TOKEN must be ASCII with no spaces, since it is sent in a header");
  }
  return { token: given, isGenerated: false };
}
