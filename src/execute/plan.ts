import { type Arg, type ArgLeaf, leavesOf } from "../model/arg.js";
import type { RunInfo } from "../model/attempt.js";
import type { Callback, Task } from "../model/dag.js";
import { mappingOf } from "../model/value.js";
import { callback } from "../operators/callback.js";
import { OPERATORS } from "../operators/index.js";
import type { Operator } from "../operators/operator.js";
import type { TaskInfo } from "../runtime/protocol.js";

/** What all the attempts of one task in one run share, worked out once. */
export class Plan {
  readonly task: Task;
  readonly operator: Operator | undefined;
  /** The defaults of the DAG's params, under those of the task's. */
  readonly params: Readonly<Record<string, Arg>>;
  readonly argLeaves: readonly ArgLeaf[];
  readonly paramLeaves: readonly ArgLeaf[];
  /** The `AIRFLOW_CTX_*` variables, all but the try number. */
  readonly env: Readonly<Record<string, string>>;
  /** Kept once it is known, unless params differ from one attempt to the next. */
  info: TaskInfo | undefined;

  constructor(
    readonly run: RunInfo,
    readonly position: number,
    task = run.dag.tasks[position] as Task,
  ) {
    const params = [...run.dag.params, ...(task.params ?? [])].filter((param) => param.default !== undefined);
    const logicalDate = new Date(run.logicalDate)
      .toISOString()
      .replace(/(\.000)?Z$/, (end) => (end === "Z" ? "000+00:00" : "+00:00"));
    this.task = task;
    this.operator = [callback, ...OPERATORS].find(({ name }) => name === task.operator);
    this.params = Object.fromEntries(params.map((param) => [param.name, param.default as Arg]));
    this.argLeaves = leavesOf(Object.values(task.args));
    this.paramLeaves = leavesOf(Object.values(this.params));
    this.env = {
      AIRFLOW_CTX_DAG_ID: run.dag.id,
      AIRFLOW_CTX_DAG_OWNER: task.owner,
      AIRFLOW_CTX_DAG_RUN_ID: run.id,
      AIRFLOW_CTX_LOGICAL_DATE: logicalDate,
      AIRFLOW_CTX_TASK_ID: task.id,
      ...(run.dag.templates.airflow2Names && { AIRFLOW_CTX_EXECUTION_DATE: logicalDate }),
    };
  }

  /** The plan for calling another function in this task's stead: one of its callbacks, or a hook. */
  forFunction({ callable, args = {} }: Callback): Plan {
    const op_kwargs = mappingOf<ArgLeaf>(Object.entries(args));
    const { taskflow, expansion, multipleOutputs, ...task } = this.task;
    return new Plan(this.run, this.position, {
      ...task,
      operator: callback.name,
      callable,
      args: { op_kwargs },
    });
  }
}
