import { basename, join } from "node:path";
import { freePort, launch } from "../../support/launch.ts";
import { llamaServer, smolLm } from "./install.ts";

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
  const args = [
    ["--model", weights, "--alias", model, "--jinja", jinja ? ["--chat-template-file", jinja] : []],
    ["--host", "127.0.0.1", "--port", port, "--offline", "--no-webui", "--no-warmup", "--fit", "off"],
    ["--parallel", slots, "--ctx-size", 8192 * slots, "--cache-ram", 1024, "--temp", 0],
  ];
  const { url, close } = await launch({
    command: program,
    args: args.flat(2).map(String),
    port,
    healthPath: "/health",
  });
  return { url, model, templateFile: jinja ?? weights, close };
}
