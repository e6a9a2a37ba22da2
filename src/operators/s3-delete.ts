import { UserError } from "../model/user-error.js";
import { itemsOf, type Value } from "../model/value.js";
import { REQUIRED_TEXT, TEXT, textOf, verdictOf } from "./connecting.js";
import type { Operator } from "./operator.js";
import { AWS, AWS_PARAMETERS, askS3, checked, prefixOf } from "./s3-request.js";
import { instantOf } from "./times.js";

const BOUNDS = ["prefix", "from_datetime", "to_datetime"];

export const s3Delete: Operator = {
  name: "s3_delete",
  airflowClass: `${AWS}.operators.s3.S3DeleteObjectsOperator`,
  needsCallable: false,
  parameters: {
    bucket: REQUIRED_TEXT,
    keys: { type: "any", templated: true },
    prefix: { ...TEXT, quoting: () => "prefix" },
    from_datetime: { type: "any", templated: true },
    to_datetime: { type: "any", templated: true },
    ...AWS_PARAMETERS,
  },
  async execute(work) {
    const { keys: given = null, prefix = null, from_datetime = null, to_datetime = null } = work.args;
    // A bound that a task did not give must not widen the search.
    const lost = BOUNDS.find((name) => (work.task.args[name] ?? null) !== null && work.args[name] === null);
    if (lost && given === null) throw new UserError(`${lost} came out null, which would delete more keys`);
    const isSearch = [prefix, from_datetime, to_datetime].some((arg) => arg !== null);
    if ((given !== null) === isSearch)
      throw new UserError("Give keys, or else prefix, from_datetime or to_datetime");
    // An empty output or $VAR must not empty the bucket.
    if (prefix === "" && work.task.args.prefix !== "")
      throw new UserError("The prefix came out empty, which would delete every key");
    const place = prefixOf(work);
    const from = from_datetime === null ? undefined : await instantOf(from_datetime, "from_datetime");
    const to = to_datetime === null ? undefined : await instantOf(to_datetime, "to_datetime");
    const listed = isSearch ? undefined : (itemsOf(given as Value) ?? [given]);
    const keys = listed
      ?.map((key) => checked({ ...place, Key: textOf(key, "A key") ?? "" }).Key)
      .filter(Boolean);
    return verdictOf(await askS3(work, { verb: "delete", place, keys, from, to }));
  },
};
