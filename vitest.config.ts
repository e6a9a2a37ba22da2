import { defineConfig } from "vitest/config";

const env = { AWS_EC2_METADATA_DISABLED: "true", DO_NOT_TRACK: "true", PYTHONDONTWRITEBYTECODE: "1" };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: "default",
          include: ["test/**/*.test.ts"],
          exclude: ["test/integration/**"],
          testTimeout: 120_000,
          env,
        },
      },
      {
        test: { name: "integration", include: ["test/integration/**/*.test.ts"], testTimeout: 900_000, env },
      },
    ],
  },
});
