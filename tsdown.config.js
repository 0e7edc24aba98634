import { defineConfig } from "tsdown";
import { licences } from "./scripts/licences.js";
import { manualPages } from "./scripts/manual-pages.js";

// The development dependencies that ship inside dist/, with their own. The build fails if it bundles any other.
const bundled = [
  "@huggingface/jinja",
  "@modelcontextprotocol/core",
  "@modelcontextprotocol/server",
  "@opentelemetry/api",
  "aws4fetch",
  "chalk",
  "commander",
  "diff",
  "eventemitter3",
  "eventsource-parser",
  "fastest-levenshtein",
  "json5",
  "lossless-json",
  "p-queue",
  "p-timeout",
  "preact",
  "preact-render-to-string",
  "yaml",
  "zod",
];

export default defineConfig({
  entry: { cli: "src/cli/main.ts", index: "src/index.ts", "template-worker": "src/diagnose/template/worker.ts" },
  platform: "node",
  target: "node20",
  fixedExtension: false,
  dts: true,
  plugins: [manualPages, licences],
  checks: { pluginTimings: false },
  deps: { onlyBundle: bundled },
});
