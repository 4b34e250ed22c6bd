import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    maxWorkers: "100%",
    projects: [
      {
        test: {
          name: "main",
          include: ["test/**/*.test.ts"],
          exclude: ["test/{harnesses,tools}/**"],
          testTimeout: 120_000,
        },
      },
      { test: { name: "tools", include: ["test/tools/*.test.ts"], testTimeout: 120_000 } },
      {
        test: {
          name: "harnesses",
          include: ["test/harnesses/**/*.test.ts"],
          testTimeout: 300_000,
          hookTimeout: 300_000,
          fileParallelism: false,
          maxConcurrency: 2,
        },
      },
    ],
  },
});
