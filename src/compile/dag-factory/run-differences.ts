import { isArgLeaf } from "../../model/arg.js";
import type { Task } from "../../model/dag.js";
import type { Field, Pass } from "../scope.js";
import type { Place, Scalar } from "../yaml/index.js";

const EXPRESSION = /\{\{(?:[^{}]|\{(?!\{)|\}(?!\})){0,1000}\}\}/g;
const OUTSIDE_VALUE = /\bdag_run\.conf\b|\bxcom_pull\b|\bvar\.(value|json)\b/;

/** What in a command runs otherwise in Airflow, or surprises there too. */
export function noteCommand(command: Scalar, { key, scope: { pass } }: Field): void {
  const { text } = command;
  if (key.text === "bash_command" && /\.(ba)?sh$/.test(text) && /\s/.test(text) && !text.includes("{{")) {
    const hint = 'Add a space at its end, or use "run".';
    pass.warning(command, "A bash_command that ends in .sh is taken as the name of a template file.", hint);
  }
  if (pass.isOursAlone) return;
  if (text.match(EXPRESSION)?.some((one) => OUTSIDE_VALUE.test(one) && !/\|\s*safe\b/.test(one))) {
    const message =
      "A value from outside is one piece of text in this command, but Airflow pastes it in as code.";
    pass.differs(command, message, "To paste it in, add | safe.");
  }
}

/** Airflow runs a branch's child that is mapped over a literal, chosen or not. */
export function noteMappedAfterBranch(
  { expansion }: Task,
  before: readonly (Task | undefined)[],
  at: Place,
  pass: Pass,
): void {
  const isLiteral = expansion?.kind === "product" && !expansion.inputs.some(([, items]) => isArgLeaf(items));
  if (isLiteral && before.some((task) => task?.operator === "branch")) {
    pass.differs(at, "This task is skipped when the branch does not choose it, but Airflow runs it anyway.");
  }
}
