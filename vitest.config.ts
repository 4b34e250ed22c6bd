import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    maxWorkers: "100%",
    projects: [
      {
        test: {
          name: "main",
          include: ["test/**/*.test.ts"],
          exclude: ["test/{browser,harnesses,tools,windows}/**"],
          testTimeout: 120_000,
        },
      },
      { test: { name: "tools", include: ["test/tools/*.test.ts"], testTimeout: 120_000 } },
      {
        test: {
          name: "ui",
          include: ["test/browser/*.test.ts"],
          globalSetup: "test/browser/install.ts",
          testTimeout: 180_000,
          hookTimeout: 60_000,
        },
      },
      {
        test: {
          name: "windows",
          include: ["test/windows/*.test.ts"],
          globalSetup: "test/windows/install.ts",
          testTimeout: 300_000,
        },
      },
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
