// Builds compiled DAGs directly, for tests of the layers below the compiler.

export const output = (task, key?) => ({ $: "output", task, ...(key && { key }) });

export const task = (id, upstream = [], more = {}) => ({
  id,
  upstream,
  triggerRule: "all_success",
  operator: "call",
  args: {},
  taskflow: true,
  owner: "airflow",
  keepsOutput: true,
  retryDelaySeconds: 0,
  priority: 1,
  poolSlots: 1,
  queue: "default",
  ...more,
});

export const expandOver = (items) => ({ expansion: { kind: "product", inputs: [["item", items]] } });

export const lanes = (id, upstream, rows, more = {}) => ({
  id,
  upstream,
  triggerRule: "all_success",
  as: "row",
  rows,
  maxActive: 16,
  tolerateFailures: { count: 0 },
  ...more,
});

/** `nodes` mixes tasks and lane groups. */
export const dag = (id, nodes, more = {}) => ({
  id,
  tags: [],
  params: [],
  schedule: { kind: "manual" },
  timezone: "UTC",
  catchup: false,
  startsPaused: true,
  maxActiveRuns: 16,
  maxActiveTasks: 16,
  templates: { native: false, airflow2Names: false, searchPath: [] },
  groups: [],
  laneGroups: nodes.filter((node) => "rows" in node),
  tasks: nodes.filter((node) => !("rows" in node)),
  ...more,
});

export const range = (length) => Array.from({ length }, (_, index) => index);
