import { OLD_DAG_KEYS, OLD_TASK_KEYS } from "../dag-factory/old-keys.js";
import { DAG_KEYS } from "./dag.js";
import { GROUP_KEYS } from "./group.js";
import { Vocabulary } from "./spelling.js";
import { SETTING_KEYS, TASK_KEYS } from "./task.js";

export const DAG_VOCABULARY = new Vocabulary(Object.keys(DAG_KEYS), OLD_DAG_KEYS);
export const GROUP_VOCABULARY = new Vocabulary(Object.keys(GROUP_KEYS));
export const TASK_VOCABULARY = new Vocabulary(Object.keys(TASK_KEYS), OLD_TASK_KEYS);
export const SETTING_VOCABULARY = new Vocabulary(Object.keys(SETTING_KEYS), OLD_TASK_KEYS);
