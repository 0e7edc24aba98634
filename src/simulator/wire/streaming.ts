import type { Output } from "../conversation.ts";
import type { Rules } from "../exchange.ts";
import { writeJson } from "../json.ts";
import type { StreamEvent } from "./wire.ts";

/** Text in small pieces, which grow for long text so that their number stays modest. */
export function pieces(text: string): string[] {
  return text.match(new RegExp(`.{1,${Math.max(8, Math.ceil(text.length / 64))}}`, "gsu")) ?? [];
}

export function argumentPieces(args: string, { streamArguments }: Rules): string[] {
  return { once: pieces(args), never: [], twice: [...pieces(args), args] }[streamArguments];
}

/** The index under which the part at `position` is streamed. */
export function streamIndex(parts: Output[], position: number, rules: Rules): number | undefined {
  if (parts[position]?.type !== "call" || rules.streamIndex === "own") return position;
  return rules.streamIndex === "shared" ? parts.findIndex((part) => part.type === "call") : undefined;
}

/** An event that repeats its name as `type`, as Anthropic's and the Responses API's do. */
export const typed = (type: string, data: object = {}): StreamEvent => ({ name: type, data: { type, ...data } });

export function serverSentEvents(events: StreamEvent[], newline = "\n") {
  const chunks = events.map(
    ({ name, data }) => `${name ? `event: ${name}${newline}` : ""}data: ${writeJson(data)}${newline}${newline}`,
  );
  return { contentType: "text/event-stream", chunks };
}
