import { defineConfig } from "tsdown";
import { licences } from "./scripts/licences.js";
import { manualPages } from "./scripts/manual-pages.js";

export default defineConfig({
  entry: { cli: "src/cli/main.ts", index: "src/index.ts", "template-worker": "src/diagnose/template/worker.ts" },
  platform: "node",
  target: "node20",
  fixedExtension: false,
  dts: true,
  plugins: [manualPages, licences],
  checks: { pluginTimings: false },
  deps: { onlyBundle: false },
});
