import type { Prompt, Tool } from "../conversation.ts";
import { propertiesOf } from "./schema.ts";

/** Names of tools that the model may call besides canary's own. "all" is for a caller that never runs a call. */
export type AllowedTools = readonly string[] | "all";

interface OwnTool {
  name: string;
  description: string;
  /** Absent where they differ from one request to the next. */
  parameters?: string[];
  /** Its name and parameters identify it, however it is described. */
  distinctive?: boolean;
}

/** The tools that canary's probes offer. Nothing runs when one of them is called. */
const ownTools: OwnTool[] = [
  { name: "get_code", description: "Returns the access code of one city.", parameters: ["city"], distinctive: true },
  { name: "follow", description: "Returns the key that comes after a key.", parameters: ["key"] },
  { name: "get_token", description: "Returns a token.", parameters: ["scope"] },
  { name: "get_item", description: "Fetches an item." },
  { name: "store", description: "Stores values exactly as given." },
];

export const withoutPunctuation = (name: string) => name.toLowerCase().replace(/[^a-z0-9]/g, "");

/** Whether a tool has this name, even after a gateway has changed its punctuation or put a prefix on it. */
export function isNamed(tool: Tool, name: string): boolean {
  const words = tool.name.split(/[^A-Za-z0-9]+|(?<=[a-z])(?=[A-Z])/);
  return words.some((_, start) => withoutPunctuation(words.slice(start).join("")) === withoutPunctuation(name));
}

/** A gateway may have lost the description or the parameters, but a name alone could be any agent's. */
function matches(tool: Tool, own: OwnTool): boolean {
  const parameters = Object.keys(propertiesOf(tool.schema));
  if (!isNamed(tool, own.name) || parameters.some((name) => own.parameters?.includes(name) === false)) return false;
  if (tool.description?.includes(own.description)) return true;
  return Boolean(own.parameters && parameters.length > 0 && (own.distinctive || !tool.description));
}

/** The tools that the model may call. The client may be a coding agent, which would run any call that it gets. */
export function callableTools({ tools, choice, among }: Prompt, allowed: AllowedTools = []): Tool[] {
  const isSelected = ({ name }: Tool) =>
    allowed === "all" || allowed.includes(name) || (typeof choice === "object" && choice.name === name);
  return tools
    .filter(({ kind, name }) => kind !== "built-in" && (among?.includes(name) ?? true))
    .filter((tool) => isSelected(tool) || ownTools.some((own) => matches(tool, own)));
}

export const onlyOwnTools =
  "This simulated model calls only canary's own tools, and one that a named tool choice or `canary simulate --allow-tool NAME` selects.";
