import { bash } from "./bash.js";
import { bashFunction } from "./bash-function.js";
import { bashSensor } from "./bash-sensor.js";
import { branch } from "./branch.js";
import { call } from "./call.js";
import { datetimeSensor } from "./datetime-sensor.js";
import { empty } from "./empty.js";
import { externalTaskSensor } from "./external-task-sensor.js";
import { fileSensor } from "./file-sensor.js";
import type { Operator } from "./operator.js";
import { run } from "./run.js";
import { sensor } from "./sensor.js";
import { shortCircuit } from "./short-circuit.js";
import { timeDeltaSensor } from "./time-delta-sensor.js";
import { timeSensor } from "./time-sensor.js";
import { triggerDag } from "./trigger-dag.js";

export const OPERATORS: readonly Operator[] = [
  empty,
  run,
  bash,
  bashFunction,
  call,
  branch,
  shortCircuit,
  sensor,
  bashSensor,
  fileSensor,
  timeSensor,
  datetimeSensor,
  timeDeltaSensor,
  externalTaskSensor,
  triggerDag,
];
