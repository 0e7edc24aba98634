import { hasResults, type Request } from "../conversation.ts";
import { Refusal } from "../refusal.ts";
import type { Fault, Faults } from "./fault.ts";

/** A short wait keeps a client's retries quick. */
export const serverError = (status: number, message: string) =>
  new Refusal(status, message, { headers: { "retry-after-ms": "1" } });

function crashIf(test: (request: Request) => boolean, status: number, message: string): Fault["request"] {
  return (request) => {
    if (test(request)) throw serverError(status, message);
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
  "wrap-option-refusal": {
    description: "A JSON response format is refused upstream, and the 400 comes back inside a 502.",
    request: crashIf(({ json }) => json, 502, 'Upstream error 400: Unknown name "response_format".'),
  },
  "empty-answers": {
    description: "The reply to a tool result has no content.",
    reply(reply, { request }) {
      if (hasResults(request.messages.at(-1))) Object.assign(reply, { parts: [], stop: "end" });
    },
  },
};
