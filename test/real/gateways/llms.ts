import { freePort, launch } from "../../support/launch.ts";
import { npmPackage } from "./install.ts";

const models = ["gemini-3.8-flash"];
const version = "1.0.53";
const main = "new (require(process.argv[1]).default)(JSON.parse(process.argv[2])).start()";

/** Ask for a model as `g,<model>`: llms wants its provider's name first. */
export async function startLlms(upstreamOrigin) {
  const folder = await npmPackage("@musistudio/llms", version);
  const port = await freePort();
  const provider = {
    name: "g",
    api_base_url: `${upstreamOrigin}/v1beta/models/`,
    api_key: "simulated",
    models,
    transformer: { use: ["gemini"] },
  };
  const options = {
    logger: false,
    useEnvFile: false,
    useJsonFile: false,
    initialConfig: { HOST: "127.0.0.1", PORT: port, providers: [provider] },
  };
  const server = await launch({ command: process.execPath, args: ["-e", main, folder, JSON.stringify(options)], port });
  return { ...server, version };
}
