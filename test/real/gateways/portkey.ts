import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { freePort, launch } from "../../support/launch.ts";
import { npmPackage } from "./install.ts";

const version = "1.15.2";
const loopback = fileURLToPath(new URL("loopback.cjs", import.meta.url));

/** Portkey routes by request headers, so every request needs those of `headersFor`, and any bearer key. */
export async function startPortkey(upstreamOrigin) {
  const folder = await npmPackage("@portkey-ai/gateway", version);
  const port = await freePort();
  const server = await launch({
    command: process.execPath,
    args: ["--require", loopback, join(folder, "build/start-server.js"), `--port=${port}`, "--headless"],
    port,
  });
  const hosts = { google: upstreamOrigin, anthropic: `${upstreamOrigin}/v1` };
  const headersFor = (vendor) => ({ "x-portkey-provider": vendor, "x-portkey-custom-host": hosts[vendor] });
  return { ...server, version, headersFor };
}
