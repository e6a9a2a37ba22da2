import {
  COMMAND_PARAMETERS,
  FUNCTION_PARAMETERS,
  type OperatorSignature,
  SENSOR_PARAMETERS,
} from "./signature.js";

const STANDARD = "airflow.providers.standard";
const command = { type: "command", required: true, templated: true } as const;

export const OPERATORS: readonly OperatorSignature[] = [
  {
    name: "empty",
    airflowClass: `${STANDARD}.operators.empty.EmptyOperator`,
    needsCallable: false,
    parameters: {},
  },
  { name: "run", needsCallable: false, parameters: { command, ...COMMAND_PARAMETERS } },
  {
    name: "bash",
    airflowClass: `${STANDARD}.operators.bash.BashOperator`,
    needsCallable: false,
    parameters: { bash_command: command, ...COMMAND_PARAMETERS },
  },
  {
    name: "bash_function",
    decorator: "bash",
    needsCallable: true,
    parameters: { ...FUNCTION_PARAMETERS, ...COMMAND_PARAMETERS },
  },
  {
    name: "call",
    airflowClass: `${STANDARD}.operators.python.PythonOperator`,
    decorator: "task",
    needsCallable: true,
    parameters: FUNCTION_PARAMETERS,
  },
  {
    name: "branch",
    airflowClass: `${STANDARD}.operators.python.BranchPythonOperator`,
    decorator: "branch",
    needsCallable: true,
    parameters: FUNCTION_PARAMETERS,
  },
  {
    name: "short_circuit",
    airflowClass: `${STANDARD}.operators.python.ShortCircuitOperator`,
    decorator: "short_circuit",
    needsCallable: true,
    parameters: { ...FUNCTION_PARAMETERS, ignore_downstream_trigger_rules: { type: "boolean" } },
  },
  {
    name: "sensor",
    airflowClass: `${STANDARD}.sensors.python.PythonSensor`,
    decorator: "sensor",
    needsCallable: true,
    parameters: { ...FUNCTION_PARAMETERS, ...SENSOR_PARAMETERS },
  },
  {
    name: "bash_sensor",
    airflowClass: `${STANDARD}.sensors.bash.BashSensor`,
    needsCallable: false,
    parameters: {
      bash_command: command,
      env: COMMAND_PARAMETERS.env,
      output_encoding: COMMAND_PARAMETERS.output_encoding,
      retry_exit_code: { type: "integer" },
      ...SENSOR_PARAMETERS,
    },
  },
];
