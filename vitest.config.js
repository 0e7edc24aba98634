import { defineConfig } from "vitest/config";
import { manualPages } from "./scripts/manual-pages.js";

// Each of these needs something that `npm test` must do without: recordings, gateways, clients, a browser,
// a registry, minutes, a model.
const heavy = ["recorded", "real", "clients", "browser", "workflows", "package", "soak", "model"];
const minutes = 60_000;

export default defineConfig({
  plugins: [manualPages],
  test: {
    maxWorkers: "100%",
    globalSetup: "test/support/build.ts",
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: heavy.map((name) => `test/${name}/**`),
          testTimeout: minutes,
          // Loading the source afresh for each file would take a sixth of the time. Tests undo their own mocks.
          isolate: false,
        },
      },
      ...heavy.map((name) => ({
        extends: true,
        test: {
          name,
          include: [`test/${name}/**/*.test.ts`],
          fileParallelism: false,
          testTimeout: (name === "model" ? 60 : 5) * minutes,
          hookTimeout: 30 * minutes,
        },
      })),
    ],
  },
});
