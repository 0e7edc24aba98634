import type { DefectTable } from "./defect.ts";
import { references } from "./references.ts";

export const shapeDefects = {
  "reply-arguments-type": {
    title: "A call's arguments have the wrong JSON type",
    severity: "high",
    impact: "The client parses an object as text, or uses text as an object, and throws before the tool runs.",
    remedy: "Send arguments as JSON text in OpenAI's protocols and in streamed fragments, and as an object elsewhere.",
    references: [references.chatTypes, references.claudeToolCalls],
  },
  "reply-call-untyped": {
    title: 'Tool calls lack the type "function"',
    severity: "high",
    impact: "OpenAI's SDK throws when it parses the reply or finishes the stream.",
    remedy: 'Give each call the type "function", in a stream on its first fragment.',
    references: [references.chatTypes, references.chatStream],
  },
  "reply-content-parts": {
    title: "A reply's content is a list where the protocol has text",
    severity: "high",
    impact: "OpenAI's SDK hands the client a list, or in a stream the text [object Object].",
    remedy: "Send content as one string, and reasoning in a field of its own.",
    references: [references.chatTypes, references.chatStream],
  },
  "reply-shape": {
    title: "Replies lack a field that the official SDK needs",
    severity: "high",
    impact: "The official SDK throws, or gives the client other text or calls than were sent.",
    remedy: "Send the field that the evidence names, empty if there is nothing to put in it.",
    references: [references.chatStream, references.responsesStream, references.claudeStream],
  },
  "reply-field-type": {
    title: "A field of the reply has the wrong type",
    severity: "high",
    impact: "The official SDK throws, or gives the client other text or calls than were sent.",
    remedy: "Send the field that the evidence names in the protocol's type.",
    references: [references.chatTypes, references.responsesTypes, references.claudeStream],
  },
  "reply-field-loose": {
    title: "A label or counter of the reply is not as the protocol defines it",
    severity: "low",
    impact: "The official SDK for JavaScript copes, but a client that validates replies or goes by the label does not.",
    remedy: "Send the field that the evidence names as the protocol defines it.",
    references: [references.chatTypes, references.responsesTypes],
  },
  "reply-shape-documented": {
    title: "Replies depart from the protocol as their vendor documents",
    severity: "low",
    impact: "The vendor's own SDK reads the replies, but the protocol's official SDK may throw or lose calls.",
    remedy: "Offer a mode whose replies the protocol's official SDK can read.",
    references: [references.chatStream],
  },
} satisfies DefectTable;
