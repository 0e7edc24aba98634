import { createReadStream } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { pathToFileURL } from "node:url";
import { type Document, isMap, isPair, isScalar, isSeq, LineCounter, type Node, parseDocument, visit } from "yaml";
import { checkProbes } from "../experiment/check-probes.ts";
import type { Probe } from "../experiment/probe.ts";
import { oneLine } from "../text.ts";
import { UsageError } from "../usage-error.ts";
import { type Config, type Locate, parseConfig, resolveConfig } from "./config.ts";
import type { Path } from "./mistake.ts";

const maxBytes = 2_000_000;

export async function loadConfig(file: string, builtIn: Probe[]): Promise<Config> {
  const source = await text(createReadStream(file, { end: maxBytes })).catch((error: NodeJS.ErrnoException) => {
    throw new UsageError(oneLine(`${file} cannot be read: ${error.code === "ENOENT" ? "no such file" : error.code}.`));
  });
  if (Buffer.byteLength(source) > maxBytes) throw new UsageError(`${file} is over 2 MB, the limit for a config.`);
  const { input, locate } = parseYaml(source, file);
  const parsed = parseConfig(input, locate);

  const own = (parsed.probes ?? []).map((path, at) =>
    importProbes(resolve(dirname(file), path), locate(["probes", at])),
  );
  const probes = [...builtIn, ...(await Promise.all(own)).flat()];
  checkProbes(probes);
  return { ...resolveConfig(parsed, probes, locate), dotEnv: join(dirname(file), ".env") };
}

const quotePattern = "Put a pattern that starts with * in quotes.";

const hints: [RegExp, string][] = [
  [/\u00a0/, "The line has a no-break space. Type a plain one."],
  [/^\s*```/, "Remove the Markdown fence."],
  [/^[^"']*\$\{/, "Put a value that holds ${…} in quotes."],
  [/(models|hosts):.*[\s[,]\*|^\s*- \*/, quotePattern],
];

/** Messages never quote the source, since a line of it may hold a secret. */
function parseYaml(source: string, file: string): { input: unknown; locate: Locate } {
  if (source.includes("\0")) throw new UsageError(`${file} is not UTF-8 text. Save it as UTF-8.`);
  const lineCounter = new LineCounter();
  const at = (offset: number) => `${file}:${Math.max(lineCounter.linePos(offset).line, 1)}`;
  // The library's own check for repeated keys takes quadratic time.
  const options = { lineCounter, merge: true, prettyErrors: false, uniqueKeys: false, logLevel: "error" } as const;
  const document = parseDocument(source, options);

  const [error] = document.errors;
  if (error) {
    const line = source.split("\n")[lineCounter.linePos(error.pos[0]).line - 1] ?? "";
    const hint = hints.find(([pattern]) => pattern.test(line.slice(0, 500)))?.[1] ?? "";
    throw new UsageError(oneLine(`${at(error.pos[0])}: ${error.message.replace(/: .*/s, "")}. ${hint}`));
  }
  try {
    visit(document, {
      Map(_, map) {
        const seen = new Set<string>();
        for (const { key } of map.items) {
          if (!isScalar(key)) continue;
          if (seen.has(String(key))) throw new UsageError(oneLine(`${at(startOf(key))}: "${key}" is given twice.`));
          if (String(key) === "__proto__") throw new UsageError(`${at(startOf(key))}: __proto__ cannot be a name.`);
          seen.add(String(key));
        }
      },
      // Word processors and chat windows curl quotes and harden spaces, and YAML takes both as part of the value.
      Scalar(_, scalar, parents) {
        if (scalar.type !== "PLAIN") return;
        if (/^[“”‘’]|\u00a0/.test(scalar.source ?? ""))
          throw new UsageError(`${at(startOf(scalar))}: has a curly quote or a no-break space. Type a plain one.`);
        // YAML would read the ids 4.10 and 0528 as 4.1 and 528. The schema makes numbers of the settings that are.
        if (["number", "boolean"].includes(typeof scalar.value) && !isInBody(parents)) scalar.value = scalar.source;
      },
    });
    const input: unknown = document.toJS({ maxAliasCount: 10_000 });
    // An anchor used inside itself makes a value without end.
    JSON.stringify(input);
    return { input, locate: (path) => at(offsetOf(document, path)) };
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const [cause = ""] = (error as Error).message.split("\n");
    throw new UsageError(oneLine(`${file}: ${cause}. ${/unresolved alias/i.test(cause) ? quotePattern : ""}`));
  }
}

function isInBody(parents: readonly unknown[]): boolean {
  const keys = parents.flatMap((node) => (isPair(node) ? String(node.key) : []));
  return keys[0] === "providers" && keys.includes("body", 2);
}

const startOf = (node: unknown): number => (node as Node | undefined)?.range?.[0] ?? 0;

/** Where the path's last key stands, or as much of the path as exists. */
function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === String(step)) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    if (pair ?? node) offset = startOf(pair?.key ?? node);
  }
  return offset;
}

async function importProbes(path: string, place: string): Promise<Probe[]> {
  const module: { default?: Probe | Probe[] } = await import(pathToFileURL(path).href).catch((error: Error) => {
    throw new UsageError(oneLine(`${place}: the probe module cannot be loaded: ${error.message}`));
  });
  if (!module.default) throw new UsageError(`${place}: the module's default export must be a probe or a list of them.`);
  return [module.default].flat();
}
