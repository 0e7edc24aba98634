// Writes into the output folder, which may also hold files that are not ours. Call under the folder's lock.

import * as fs from "node:fs";
import { dirname, join } from "node:path";

export type FileContent = string | Iterable<string>;

/** One content, made only when it is written, under one or more paths relative to the folder. */
export interface OutputFile {
  paths: string[];
  content(): FileContent;
}

/** Lists the reports that canary wrote, the only files that it ever deletes. */
const manifest = ".canary-files";
const deletable = /^(findings|repro|site)(\/\w[\w.-]*)+$/;
/** One name is enough under the lock, and what a kill leaves behind is overwritten by the next run. */
const draft = ".canary-draft";

/** A reader, or a kill, sees the old file or the new one. `durable` extends that to a power cut. */
export function replaceFile(path: string, content: FileContent, durable = false): void {
  const temporary = join(dirname(path), draft);
  const file = fs.openSync(temporary, "w");
  try {
    try {
      for (const batch of batches(content)) fs.writeFileSync(file, batch);
      if (durable) fs.fsyncSync(file);
    } finally {
      fs.closeSync(file);
    }
    fs.renameSync(temporary, path);
  } catch (error) {
    fs.rmSync(temporary, { force: true });
    throw error;
  }
}

function* batches(content: FileContent): Generator<string> {
  let batch = "";
  for (const piece of typeof content === "string" ? [content] : content) {
    batch += piece;
    if (batch.length < 65_536) continue;
    yield batch;
    batch = "";
  }
  if (batch) yield batch;
}

/** Writes `files`, then deletes those of earlier runs that are no longer among them. */
export function syncFiles(folder: string, files: OutputFile[]): void {
  const list = join(folder, manifest);
  const wanted = new Set(files.flatMap((file) => file.paths));
  const earlier = fs.existsSync(list) ? fs.readFileSync(list, "utf8").split(/\r?\n/) : [];
  const stale = earlier.filter((path) => deletable.test(path) && !wanted.has(path));
  // Listed before they exist, so that a kill leaves no file that a later run would not know as ours.
  replaceFile(list, `${[...wanted, ...stale].join("\n")}\n`);

  for (const parent of new Set([...wanted].map(dirname))) fs.mkdirSync(join(folder, parent), { recursive: true });
  for (const { paths, content } of files) {
    let text: string | undefined;
    for (const path of paths.map((path) => join(folder, path))) {
      const made = text ?? content();
      if (typeof made === "string") text = made;
      if (text === undefined || !holds(path, text)) replaceFile(path, made);
    }
  }

  for (const path of stale) remove(folder, path);
  if (stale.length > 0) replaceFile(list, `${[...wanted].join("\n")}\n`);
}

function holds(path: string, text: string): boolean {
  const size = fs.statSync(path, { throwIfNoEntry: false })?.size;
  return size === Buffer.byteLength(text) && fs.readFileSync(path, "utf8") === text;
}

/** Also removes the folders that this leaves empty. */
function remove(folder: string, path: string): void {
  for (const file of [path, join(dirname(path), draft)]) fs.rmSync(join(folder, file), { force: true });
  try {
    for (let parent = dirname(path); parent !== "."; parent = dirname(parent)) fs.rmdirSync(join(folder, parent));
  } catch {
    // Something else is still in there.
  }
}

/** A file that reports would replace, in a folder that canary has never written to. */
export function foreignFile(folder: string): string | undefined {
  const exists = (name: string) => fs.existsSync(join(folder, name));
  return [manifest, "history.json"].some(exists)
    ? undefined
    : ["index.md", "junit.xml", "site/index.html"].find(exists);
}

/** Throws unless `bytes` can be written. Only a real write also meets quotas and read-only mounts. */
export function checkRoom(folder: string, bytes: number): void {
  try {
    fs.writeFileSync(join(folder, draft), Buffer.alloc(bytes));
  } finally {
    fs.rmSync(join(folder, draft), { force: true });
  }
}
