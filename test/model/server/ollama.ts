import { execFile } from "node:child_process";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { freePort, launch } from "../../support/launch.ts";
import { ollama } from "./install.ts";

/** Ollama on loopback, keeping its files in `home`. `modelfiles` maps each model's name to its Modelfile. */
export async function startOllama(home, modelfiles) {
  const program = await ollama();
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const env = { HOME: home, OLLAMA_HOST: url, OLLAMA_NO_CLOUD: "1" };
  // Killed outright, it would leave its model runner behind.
  const { close } = await launch({ command: program, args: ["serve"], port, env, stopSignal: "SIGTERM" });
  for (const [name, modelfile] of Object.entries(modelfiles)) {
    await writeFile(join(home, "Modelfile"), modelfile);
    await promisify(execFile)(program, ["create", name], { cwd: home, env });
  }
  return { url, close };
}
