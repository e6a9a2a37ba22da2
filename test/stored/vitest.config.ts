import { defineConfig } from "vitest/config";

export default defineConfig({ test: { include: ["test/stored/make.ts"], testTimeout: 300_000 } });
