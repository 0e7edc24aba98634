import { McpServer } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";
import manifest from "../../package.json" with { type: "json" };
import { description } from "./description.ts";

/** Serves `lookup` on standard input and output, until the input ends. `url` is the scenario's address. */
export function serveLookup(url: string): void {
  serveStdio(() => {
    const server = new McpServer({ name: "canary", version: manifest.version });
    // Agents run a read-only tool without asking, and several calls of it at once.
    const annotations = { readOnlyHint: true, openWorldHint: false };
    const inputSchema = z.object({ key: z.string() });
    server.registerTool("lookup", { description, inputSchema, annotations }, async ({ key }) => {
      const reply = await fetch(`${url}/lookup?${new URLSearchParams({ key })}`);
      return { content: [{ type: "text", text: await reply.text() }], isError: !reply.ok };
    });
    return server;
  });
}
