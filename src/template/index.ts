export { renderLabel } from "./airflow/label.js";
export { type TaskScope, taskScope } from "./airflow/scope.js";
export { TemplateError } from "./error.js";
export type { Env, LabelInputs, Lookups, Rows, TaskInputs } from "./inputs.js";
export { checkExpression, checkTemplate, type RowRead, type TemplateUses, templateUses } from "./inspect.js";
export type { Quoting } from "./quoting.js";
export { evaluateCondition, renderRows, valueText } from "./rows.js";
export type { SqlDialect } from "./sql/assemble.js";
export { fileTemplate, renderCommand, renderQuoted, renderSql, renderValue } from "./tasks.js";
