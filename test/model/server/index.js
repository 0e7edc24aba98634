import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { llamaServer, smolLm } from "./install.js";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Starts a program with a bare environment and waits until it answers at `readyUrl`. Returns its `close`. */
export async function serve(program, args, { readyUrl, env = {} }) {
  const child = spawn(program, args, { env, stdio: ["ignore", "ignore", "pipe"] });
  const closed = once(child, "close");
  const kill = () => child.kill();
  process.once("exit", kill);
  let log = "";
  child.stderr.on("data", (chunk) => {
    log = (log + chunk).slice(-2000);
  });
  const close = async () => {
    process.off("exit", kill);
    kill();
    await closed;
  };
  while (!(await fetch(readyUrl).catch(() => undefined))?.ok) {
    if (child.exitCode !== null || child.signalCode !== null) {
      await close();
      throw new Error(`${basename(program)} did not start:\n${log}`);
    }
    await sleep(50);
  }
  return close;
}

/**
 * llama.cpp's server on loopback with a real model, installed on first use.
 *
 * `gguf` (or CANARY_TEST_GGUF) names another model, which then uses its own template. `template` is the path of a
 * Jinja file to use instead. `templateFile` is where the template in use lies: a Jinja file, or the model itself.
 */
export async function startModelServer({ template, slots = 1, gguf = process.env.CANARY_TEST_GGUF } = {}) {
  const jinja = template ?? (gguf ? undefined : join(import.meta.dirname, "smollm2-tools.jinja"));
  const [program, weights] = await Promise.all([llamaServer(), gguf || smolLm("1.7B")]);
  const model = basename(weights, ".gguf");
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const args = [
    ["--model", weights, "--alias", model, "--jinja", jinja ? ["--chat-template-file", jinja] : []],
    ["--host", "127.0.0.1", "--port", port, "--offline", "--no-webui", "--no-warmup", "--fit", "off"],
    ["--parallel", slots, "--ctx-size", 8192 * slots, "--cache-ram", 1024, "--temp", 0],
  ];
  const close = await serve(program, args.flat(2).map(String), { readyUrl: `${url}/health` });
  return { url, model, templateFile: jinja ?? weights, close };
}
