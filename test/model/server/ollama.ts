import { execFile } from "node:child_process";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { freePort, launch } from "../../support/launch.ts";
import { ollama } from "./install.ts";

/** Ollama on loopback. `modelfiles` maps each model's name to its Modelfile. */
export async function startOllama(modelfiles) {
  const home = await mkdtemp(join(tmpdir(), "canary-ollama-"));
  const program = await ollama();
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const env = { HOME: home, OLLAMA_HOST: url, OLLAMA_NO_CLOUD: "1" };
  // Killed outright, it would leave its model runner behind.
  const server = await launch({ command: program, args: ["serve"], port, env, stopSignal: "SIGTERM" });
  for (const [name, modelfile] of Object.entries(modelfiles)) {
    await writeFile(join(home, "Modelfile"), modelfile);
    await promisify(execFile)(program, ["create", name], { cwd: home, env });
  }
  const close = async () => {
    await server.close();
    await rm(home, { recursive: true, force: true });
  };
  return { url, close };
}
