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
      {
        // The part of "main" that needs no git, sh, tmux, links or file modes, and so runs on Windows as it is.
        test: {
          name: "portable",
          include: [
            "test/{formats,manifests}/*.test.ts",
            "test/apply/{conflicts,documented,large-state,lock,placement,saved-forms}.test.ts",
            "test/{catalog/audit,catalog/tokens,cli/slips,fleet/screen,share/adopt-meaning}.test.ts",
            "test/{memory/format,memory/recovery,prove/cost,prove/evidence,released/commands,released/keys}.test.ts",
          ],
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
