import { hasResults, type Request } from "../conversation.ts";
import { Refusal } from "../refusal.ts";
import type { Fault, Faults } from "./fault.ts";

function crashIf(test: (request: Request) => boolean, status: number, message: string): Fault["request"] {
  return (request) => {
    // A short wait keeps a client's retries quick.
    if (test(request)) throw new Refusal(status, message, { headers: { "retry-after-ms": "1" } });
  };
}

/** One kind of valid request steadily breaks, while the others work. */
export const crashFaults: Faults = {
  "crash-streams": {
    description: "Every streamed request gets a 500.",
    request: crashIf(({ stream }) => stream, 500, "Internal Server Error"),
  },
  "crash-on-tool-choice": {
    description: "A request with a tool choice gets a 503.",
    request: crashIf(({ choice }) => choice !== "auto", 503, "The worker exited."),
  },
  "wrap-schema-refusal": {
    description: "A schema with anyOf is refused upstream, and the 400 comes back inside a 502.",
    request: crashIf(
      ({ tools }) => tools.some(({ schema }) => /"any_?of"/i.test(JSON.stringify(schema ?? {}))),
      502,
      'Upstream error 400: Unknown name "anyOf".',
    ),
  },
  "empty-answers": {
    description: "The reply to a tool result has no content.",
    reply(reply, { request }) {
      if (hasResults(request.messages.at(-1))) Object.assign(reply, { parts: [], stop: "end" });
    },
  },
};
