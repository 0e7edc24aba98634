import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const startupMs = 180_000;

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** With a health path, only a success counts. */
async function answers(url, healthPath) {
  try {
    const reply = await fetch(url + healthPath, { signal: AbortSignal.timeout(5000) });
    await reply.arrayBuffer();
    return reply.ok || !healthPath;
  } catch {
    return false;
  }
}

/** Runs a server with a bare environment, in a throwaway home that holds `files`, and waits until it answers. */
export async function launch({ command, args, port, env = {}, files = {}, healthPath = "", stopSignal = "SIGKILL" }) {
  const home = await mkdtemp(join(tmpdir(), "canary-server-"));
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(home, name)), { recursive: true });
    await writeFile(join(home, name), content);
  }

  const child = spawn(command, args, { cwd: home, env: { HOME: home, ...env }, stdio: ["ignore", "pipe", "pipe"] });
  let log = "";
  const record = (chunk) => {
    log = (log + chunk).slice(-4000);
  };
  child.on("error", record);
  child.stdout.on("data", record);
  child.stderr.on("data", record);

  const kill = () => child.kill(stopSignal);
  process.once("exit", kill);
  let ended = false;
  const closed = new Promise((resolve) => child.once("close", resolve)).then(() => {
    ended = true;
  });
  const close = async () => {
    process.off("exit", kill);
    kill();
    await closed;
    await rm(home, { recursive: true, force: true });
  };

  const url = `http://127.0.0.1:${port}`;
  const deadline = Date.now() + startupMs;
  while (!(await answers(url, healthPath))) {
    if (ended || Date.now() > deadline) {
      await close();
      throw new Error(`${command} did not start:\n${log}`);
    }
    await sleep(100);
  }
  return { url, close };
}
