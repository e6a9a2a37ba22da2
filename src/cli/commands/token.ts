import { ROLES, type Role } from "../../model/roles.js";
import { didYouMean } from "../../model/suggest.js";
import { UserError } from "../../model/user-error.js";
import { withStore } from "../../project/open-store.js";
import { ADMIN_NAME, hashesOf, newToken } from "../../server/access/secrets.js";
import { audit } from "../audit.js";
import type { Invocation } from "../command.js";
import { EXIT, type ExitStatus } from "../exit.js";
import { print } from "../output/text.js";

const NAME = /^[\p{L}\p{N}][\p{L}\p{N}_.@+-]{0,63}$/u;

export async function create({
  settings,
  options,
  args: [name = ""],
}: Invocation<{ readonly role?: string }>): Promise<ExitStatus> {
  if (!NAME.test(name))
    throw new UserError("a token's name is up to 64 letters, digits and the signs _ . @ + -");
  if (name.toLowerCase() === ADMIN_NAME)
    throw new UserError(`"${name}" is the name of the server's own token`);
  const role = roleNamed(options.role ?? "viewer");
  const token = newToken();
  await withStore(settings, (store) =>
    store.transaction(async (writing) => {
      const { tokens } = writing;
      if (!(await tokens.add({ name, role, createdAt: Date.now() }, hashesOf(token)))) {
        throw new UserError(
          `there is already a token named "${name}". Revoke it first, or choose another name.`,
        );
      }
      await audit(writing, { action: "create_token", target: name, details: { role } });
    }),
  );
  if (!options.json) process.stderr.write(`The token of ${name} (${role}) is shown only this once:\n`);
  await print(`${options.json ? JSON.stringify({ name, role, token }) : token}\n`);
  return EXIT.fine;
}

export async function list({ settings, options }: Invocation): Promise<ExitStatus> {
  const tokens = (await withStore(settings, (store) => store.tokens.list())).map(
    ({ name, role, createdAt }) => {
      return { name, role, created_at: new Date(createdAt).toISOString() };
    },
  );
  const width = Math.max(...tokens.map(({ name }) => name.length));
  const lines = tokens.map(
    ({ name, role, created_at }) => `${name.padEnd(width)}  ${role.padEnd(10)}  ${created_at.slice(0, 10)}`,
  );
  await print(
    `${options.json ? JSON.stringify(tokens) : lines.join("\n") || "There are no named tokens."}\n`,
  );
  return EXIT.fine;
}

export async function revoke({ settings, options, args: [name = ""] }: Invocation): Promise<ExitStatus> {
  await withStore(settings, async (store) => {
    await store.transaction(async (writing) => {
      const { tokens } = writing;
      if (!(await tokens.remove(name))) {
        const names = (await tokens.list()).map((token) => token.name);
        throw new UserError(`there is no token named "${name}".${didYouMean(name, names)}`);
      }
      await audit(writing, { action: "revoke_token", target: name });
    });
    // Servers then end the streams that it has open.
    await store.bell.ring();
  });
  await print(`${options.json ? JSON.stringify({ revoked: name }) : `The token of ${name} is revoked.`}\n`);
  return EXIT.fine;
}

function roleNamed(text: string): Role {
  const role = ROLES.find((each) => each === text.trim().toLowerCase().replace(/[ -]/, "_"));
  if (!role) throw new UserError(`there is no role "${text}". The roles are ${ROLES.join(", ")}.`);
  return role;
}
