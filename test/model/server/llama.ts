import { freePort, launch } from "../../support/launch.ts";
import { llamaServer } from "./install.ts";

/** llama.cpp's server on loopback. `template` is the path of a Jinja file to use in place of the model's own. */
export async function startLlamaServer(gguf, template) {
  const port = await freePort();
  const args = [
    ["--model", gguf, "--jinja", template ? ["--chat-template-file", template] : []],
    ["--host", "127.0.0.1", "--port", port, "--offline", "--no-webui", "--no-warmup", "--fit", "off"],
    ["--parallel", 1, "--ctx-size", 8192],
  ];
  return launch({ command: await llamaServer(), args: args.flat(2).map(String), port, healthPath: "/health" });
}
