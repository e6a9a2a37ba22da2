// Each folder may import only the folders before it.
const layers = [
  "model",
  "template",
  "core",
  "runtime",
  "operators",
  "sdk",
  "compile",
  "store",
  "execute",
  "engine",
  "export",
  "project",
  "testing",
  "service",
  "server",
  "cli",
];

module.exports = {
  forbidden: [
    ...layers.slice(0, -1).map((layer, index) => ({
      name: `${layer}-imports-only-earlier-layers`,
      severity: "error",
      from: { path: `^src/${layer}/` },
      to: { path: "^src/", pathNot: `^src/(${layers.slice(0, index + 1).join("|")})/` },
    })),
    {
      name: "decisions-do-no-io",
      severity: "error",
      from: { path: "^src/(model|template|core)/" },
      to: { dependencyTypes: ["core"], pathNot: "^(node:)?(crypto|vm)$" },
    },
    {
      name: "no-cycles",
      severity: "error",
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ["type-only", "dynamic-import"] } },
    },
  ],
  options: { doNotFollow: { path: "node_modules" }, tsPreCompilationDeps: true },
};
