import { expect, test } from "vitest";
import { expectWhole, storedProject, VERSIONS } from "./stored-state.js";

test("the state of the first release is kept", () => {
  expect(VERSIONS).toContain("0.1.0");
});

test.each(VERSIONS)("a state folder of %s opens whole", (version) =>
  expectWhole(version, storedProject(version)),
);
