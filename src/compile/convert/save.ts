import { readFileSync } from "node:fs";
import { UserError } from "../../model/user-error.js";
import { encodedLike, replaceFile } from "../replace-file.js";
import { decodeText } from "../text-file.js";
import type { Conversion } from "./index.js";
import { applyEdits } from "./text.js";

export function saveConversion({ file, text, edits }: Conversion): void {
  const bytes = readFileSync(file);
  if (decodeText(bytes) !== text || !replaceFile(file, bytes, encodedLike(bytes, applyEdits(text, edits))))
    throw new UserError(`${file} has changed meanwhile, and was left as it is`);
}
