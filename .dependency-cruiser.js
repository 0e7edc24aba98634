// Imports go one way: a folder of src/ may import only from those before it here. `npm run lint` checks that.
const layers = [
  "schema",
  "conversation",
  "dialects",
  "defects",
  "experiment",
  "scenario",
  "secrets",
  "results",
  "config",
  "transport",
  "engine",
  "discovery",
  "report",
  "gate",
  "diagnose",
  "scaffold",
  "simulator",
  "upstream",
  "client",
  "cli",
];

const folders = (names) => `^src/(${names.join("|")})/`;
const entryPoints = "^src/(index|kit)\\.ts$";
const forbid = (name, from, to) => ({ name, severity: "error", from, to });

export default {
  forbidden: [
    ...layers.map((layer, at) =>
      forbid(
        `${layer}-imports-only-earlier-layers`,
        { path: folders([layer]) },
        { path: `^src/[^/]+/|${entryPoints}`, pathNot: folders(layers.slice(0, at + 1)) },
      ),
    ),
    forbid("every-folder-is-a-layer", { path: "^src/[^/]+/", pathNot: folders(layers) }, { path: "^src/" }),
    forbid("helpers-import-no-layer", { path: "^src/[^/]+$", pathNot: entryPoints }, { path: "^src/[^/]+/" }),
    forbid("probes-use-only-the-kit", { path: "^probes/" }, { path: "^src/", pathNot: "^src/kit\\.ts$" }),
    // One mistake on both sides of the wire would cancel itself.
    forbid(
      "simulator-shares-no-protocol-code",
      { path: folders(["simulator"]) },
      { path: "^src/(?!simulator/)[^/]+/" },
    ),
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true, skipAnalysisNotInRules: true },
};
