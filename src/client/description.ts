/** How `canary client mcp` describes its tool. It identifies the tool under any prefix. */
export const description = "Returns the value that canary's test holds under a key.";
