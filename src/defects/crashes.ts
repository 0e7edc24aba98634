import type { DefectTable } from "./defect.ts";
import { references } from "./references.ts";

export const crashDefects = {
  "request-crash": {
    title: "A valid request steadily gets a server error",
    severity: "high",
    impact: "Clients take it for an outage and retry, and the request never succeeds.",
    remedy: "Look up the error in the server's log. Serve the request, or refuse it with a 400 that says why.",
    references: [references.chatTypes],
  },
  "refusal-wrapped": {
    title: "A refusal comes as a server error",
    severity: "high",
    impact: "Clients retry a request that can never succeed, and routers take a healthy upstream out of service.",
    remedy:
      "Pass the upstream's refusal on with its own status. Where the request was valid, translate it into a form that the upstream takes.",
    references: [references.chatTypes],
  },
  "reply-broken": {
    title: "One kind of reply is steadily cut, empty or unreadable",
    severity: "high",
    impact: "The agent stops at the same step every time, and no retry helps.",
    remedy: "Compare the upstream's reply to this request with what was sent on, and mend the step that loses it.",
    references: [references.chatTypes],
  },
  "stream-crash": {
    title: "Streamed requests get a server error, while unstreamed ones work",
    severity: "critical",
    impact: "Most agents stream, so they cannot use the endpoint, and they report it as an outage.",
    remedy: "Look up the error in the server's log. If streaming is not offered, refuse it with a 400.",
    references: [references.chatStream, references.claudeStreaming],
  },
  "stream-broken": {
    title: "Streams are cut, empty or unreadable, while unstreamed replies are whole",
    severity: "critical",
    impact: "A streaming client gets part of a turn or none of it, and no retry helps.",
    remedy: "Send every upstream event on, in the protocol's form, and close the stream only after its last event.",
    references: [references.chatStream, references.claudeStreaming],
  },
} satisfies DefectTable;
