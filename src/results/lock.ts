import { createHash, randomUUID } from "node:crypto";
import { readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const prefix = ".canary-lock.";
const host = createHash("sha256").update(hostname()).digest("hex").slice(0, 8);
/** Far longer than writing takes. It frees a claim whose process cannot be looked up from here. */
const expiryMs = 60_000;

/**
 * Runs `work` alone in `folder`. Each contender files a claim under a name of its own and goes ahead only if it then
 * sees no other. So the claim of a killed process can be deleted by anyone, with no risk of deleting a successor's.
 */
export async function withLock<Value>(folder: string, work: () => Promise<Value>): Promise<Value> {
  for (;;) {
    const claim = `${prefix}${host}.${process.pid}.${randomUUID()}`;
    writeFileSync(join(folder, claim), "");
    try {
      const rivals = readdirSync(folder).filter((name) => name.startsWith(prefix) && name !== claim);
      const abandoned = rivals.filter((name) => isAbandoned(folder, name));
      for (const name of abandoned) rmSync(join(folder, name), { force: true });
      if (abandoned.length === rivals.length) return await work();
    } finally {
      rmSync(join(folder, claim), { force: true });
    }
    await sleep(10 + Math.random() * 90);
  }
}

function isAbandoned(folder: string, claim: string): boolean {
  const filedAt = statSync(join(folder, claim), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (Math.abs(Date.now() - filedAt) > expiryMs) return true;
  const [claimHost, pid] = claim.slice(prefix.length).split(".");
  try {
    if (claimHost === host) process.kill(Number(pid), 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}
