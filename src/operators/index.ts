import { bash } from "./bash.js";
import { bashFunction } from "./bash-function.js";
import { bashSensor } from "./bash-sensor.js";
import { branch } from "./branch.js";
import { call } from "./call.js";
import { datetimeSensor } from "./datetime-sensor.js";
import { empty } from "./empty.js";
import { externalTaskSensor } from "./external-task-sensor.js";
import { fileSensor } from "./file-sensor.js";
import { http } from "./http.js";
import { httpSensor } from "./http-sensor.js";
import type { Operator } from "./operator.js";
import { run } from "./run.js";
import { s3Copy } from "./s3-copy.js";
import { s3Delete } from "./s3-delete.js";
import { s3Download } from "./s3-download.js";
import { s3Get } from "./s3-get.js";
import { s3KeySensor } from "./s3-key-sensor.js";
import { s3List } from "./s3-list.js";
import { s3Put } from "./s3-put.js";
import { s3Upload } from "./s3-upload.js";
import { sensor } from "./sensor.js";
import { shortCircuit } from "./short-circuit.js";
import { postgres, sql, sqlite } from "./sql.js";
import { sqlSensor } from "./sql-sensor.js";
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
  sql,
  postgres,
  sqlite,
  sqlSensor,
  http,
  httpSensor,
  s3Get,
  s3Put,
  s3Download,
  s3Upload,
  s3Copy,
  s3Delete,
  s3List,
  s3KeySensor,
];
