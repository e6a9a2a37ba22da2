import { bash } from "./bash.js";
import { bashFunction } from "./bash-function.js";
import { bashSensor } from "./bash-sensor.js";
import { branch } from "./branch.js";
import { call } from "./call.js";
import { empty } from "./empty.js";
import type { Operator } from "./operator.js";
import { run } from "./run.js";
import { sensor } from "./sensor.js";
import { shortCircuit } from "./short-circuit.js";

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
];
