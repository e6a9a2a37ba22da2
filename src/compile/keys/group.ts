import { TRIGGER_RULES } from "../../model/states.js";
import { type KeyTable, unusedKeys } from "./table.js";
import { TASK_DEFAULTS } from "./task.js";

export const GROUP_KEYS: KeyTable = {
  group_name: { type: "text", about: "The group's name, when `task_groups` is a list." },
  parent_group_name: { type: "text", about: "The group that this one is in." },
  dependencies: { type: "texts", about: "Tasks and groups that come first." },
  default_args: { type: "default_args", about: "As on the DAG, for the tasks in this group." },
  for_each: { type: "lanes", about: "Runs the group in one lane a row.", ours: true },
  expand: { type: "mapping", about: "Lists whose cross product gives the rows of the lanes.", ours: true },
  trigger_rule: {
    type: "text",
    about: "With lanes: how the tasks before the group must have ended.",
    default: TASK_DEFAULTS.triggerRule,
    choices: TRIGGER_RULES,
    ours: true,
  },
  prefix_group_id: { type: "boolean", about: "The ids inside start with the group's.", default: true },
  tooltip: { type: "text", about: "One line about the group." },
  ...unusedKeys("cosmetic", "add_suffix_on_collision", "group_display_name", "ui_color", "ui_fgcolor"),
};
