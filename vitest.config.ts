import { defineConfig } from "vitest/config";

const env = { AWS_EC2_METADATA_DISABLED: "true", DO_NOT_TRACK: "true", PYTHONDONTWRITEBYTECODE: "1" };
const project = (name, include, exclude, testTimeout) => ({
  test: { name, include: [include], exclude, testTimeout, hookTimeout: testTimeout, maxConcurrency: 3, env },
});

export default defineConfig({
  test: {
    // Most tests wait on child processes, so one worker for each core leaves none idle.
    maxWorkers: "100%",
    projects: [
      project("default", "test/**/*.test.ts", ["test/integration/**"], 120_000),
      project("integration", "test/integration/**/*.test.ts", ["test/integration/shared/**"], 900_000),
      // These read other people's files, which are not part of the project.
      project("shared", "test/integration/shared/**/*.test.ts", [], 900_000),
    ],
  },
});
