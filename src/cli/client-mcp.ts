import { serveLookup } from "../client/mcp.ts";
import { UsageError } from "../usage-error.ts";

export async function run(given: string | undefined): Promise<number> {
  const url = (given ?? process.env.CANARY_URL ?? "").trim().replace(/\/+$/, "");
  if (!/^https?:\/\//.test(url) || !URL.canParse(url)) {
    throw new UsageError(
      "The MCP server needs the address of a `canary client` run. Have the agent pass CANARY_URL on to it, or give the address as an argument.",
    );
  }
  serveLookup(url);
  return 0;
}
