import { createCipheriv, createDecipheriv, randomBytes, scryptSync } from "node:crypto";
import {
  closeSync,
  existsSync,
  fsyncSync,
  linkSync,
  openSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import { UserError } from "../model/user-error.js";
import type { Backend } from "./backend.js";
import { givenKey, givenOldKey, isKeyWithheld, KEY_VARIABLE } from "./given-key.js";

const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** AES-256-GCM under the key in `DAGFLEET_SECRET_KEY`, or else in a private file that is made on first use. */
export class Cipher {
  #key: Buffer | undefined;
  #oldKey: Buffer | undefined;

  constructor(private readonly backend: Pick<Backend, "keyFile" | "isShared">) {}

  /** `subject` names what the text is, and must be the same to decrypt it, so values cannot be swapped. */
  encrypt(text: string, subject: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv("aes-256-gcm", this.#keyFor("encrypt", subject), nonce);
    cipher.setAAD(Buffer.from(subject));
    const body = Buffer.concat([cipher.update(text), cipher.final()]);
    return Buffer.concat([nonce, cipher.getAuthTag(), body]).toString("base64");
  }

  decrypt(encrypted: string, subject: string): string {
    const text = open(encrypted, subject, this.#keyFor("decrypt", subject));
    if (text !== undefined) return text;
    const source = givenKey() ? KEY_VARIABLE : this.backend.keyFile;
    const advice = this.backend.isShared ? `. Every machine needs the same ${KEY_VARIABLE}.` : "";
    throw new UserError(
      `Cannot decrypt ${subject}: it was stored under another key than the one in ${source}${advice}`,
    );
  }

  /** For what may have been stored before the key was changed. */
  decryptUnderEitherKey(encrypted: string, subject: string): string {
    const old = this.#old();
    return (old && open(encrypted, subject, old)) ?? this.decrypt(encrypted, subject);
  }

  isUnchanged(): boolean {
    return this.#old()?.equals(this.#keyFor("encrypt", "the secrets")) ?? true;
  }

  #old(): Buffer | undefined {
    const phrase = givenOldKey();
    this.#oldKey ??= phrase ? keyFrom(phrase) : undefined;
    return this.#oldKey;
  }

  #keyFor(action: "encrypt" | "decrypt", subject: string): Buffer {
    this.#key ??= keyFrom(givenKey() ?? this.#fromFile(action, subject));
    return this.#key;
  }

  #fromFile(action: "encrypt" | "decrypt", subject: string): string {
    const { keyFile: file, isShared } = this.backend;
    if (isKeyWithheld())
      throw new UserError(`Cannot ${action} ${subject}: a task does not inherit ${KEY_VARIABLE}`);
    // A key made here would be unknown to the other machines.
    if (!isShared && action === "encrypt" && !existsSync(file)) makeKeyFile(file);
    if (existsSync(file)) return readFileSync(file, "utf8").trim();
    const more = isShared
      ? ". Give it the same long, random value on every machine that uses this database."
      : `, and there is no ${file}`;
    throw new UserError(`Cannot ${action} ${subject}: ${KEY_VARIABLE} is not set${more}`);
  }
}

/** A person may have chosen the phrase, so guessing is made slow. */
function keyFrom(phrase: string): Buffer {
  return scryptSync(phrase, "dagfleet", 32);
}

/** Undefined if the key or the subject is not the one that it was encrypted with. */
function open(encrypted: string, subject: string, key: Buffer): string | undefined {
  const bytes = Buffer.from(encrypted, "base64");
  try {
    const decipher = createDecipheriv("aes-256-gcm", key, bytes.subarray(0, NONCE_BYTES), {
      authTagLength: TAG_BYTES,
    });
    decipher.setAAD(Buffer.from(subject)).setAuthTag(bytes.subarray(NONCE_BYTES, NONCE_BYTES + TAG_BYTES));
    return Buffer.concat([
      decipher.update(bytes.subarray(NONCE_BYTES + TAG_BYTES)),
      decipher.final(),
    ]).toString();
  } catch {
    return undefined;
  }
}

/** Of two processes that race, one wins and both read its whole key. */
function makeKeyFile(file: string): void {
  const draft = `${file}.${randomBytes(6).toString("hex")}`;
  writeFileSync(draft, `${randomBytes(32).toString("base64url")}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(draft, file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  } finally {
    rmSync(draft);
  }
  const folder = openSync(dirname(file), "r");
  fsyncSync(folder);
  closeSync(folder);
}
