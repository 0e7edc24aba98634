import type { Probe } from "../src/kit.ts";
import earlierCalls from "./arrival/earlier-calls.ts";
import systemPrompt from "./arrival/system-prompt.ts";
import toolDefinitions from "./arrival/tool-definitions.ts";
import toolArguments from "./calls/arguments.ts";
import callIds from "./calls/call-ids.ts";
import cutoff from "./calls/cutoff.ts";
import finishReason from "./calls/finish-reason.ts";
import freeformTool from "./calls/freeform-tool.ts";
import markupLeak from "./calls/markup-leak.ts";
import noArguments from "./calls/no-arguments.ts";
import toolChoice from "./calls/tool-choice.ts";
import requestCrash from "./crashes/request-crash.ts";
import streamCrash from "./crashes/stream-crash.ts";
import relay from "./gateway/relay.ts";
import callChain from "./history/call-chain.ts";
import longInput from "./history/long-input.ts";
import reasoningReplay from "./history/reasoning-replay.ts";
import responseCache from "./history/response-cache.ts";
import resultImage from "./history/result-image.ts";
import siblingText from "./history/sibling-text.ts";
import storedResponse from "./history/stored-response.ts";
import systemMessages from "./history/system-messages.ts";
import toolResult from "./history/tool-result.ts";
import validHistory from "./history/valid-history.ts";
import parallelCalls from "./pairing/parallel-calls.ts";
import toolOrder from "./pairing/tool-order.ts";
import toolOrderRotated from "./pairing/tool-order-rotated.ts";
import toolOrderScripted from "./pairing/tool-order-scripted.ts";
import schemaKeywords from "./schemas/schema-keywords.ts";
import toolSchema from "./schemas/tool-schema.ts";
import concurrentStreams from "./shapes/concurrent-streams.ts";
import laterCall from "./shapes/later-call.ts";
import replyShape from "./shapes/reply-shape.ts";
import streamAssembly from "./shapes/stream-assembly.ts";
import signatureCorrupt from "./signature/signature-corrupt.ts";
import { crossConversation, crossKey, crossModel, crossRoute } from "./signature/signature-cross.ts";
import signatureMissing from "./signature/signature-missing.ts";
import signatureOptional from "./signature/signature-optional.ts";
import signatureReplay from "./signature/signature-replay.ts";
import signatureStore from "./signature/signature-store.ts";

/** In the order of the reports. */
export const builtInProbes: Probe[] = [
  toolOrder,
  toolOrderRotated,
  toolOrderScripted,
  parallelCalls,
  signatureReplay,
  signatureMissing,
  signatureOptional,
  signatureCorrupt,
  crossModel,
  crossKey,
  crossRoute,
  crossConversation,
  signatureStore,
  toolDefinitions,
  systemPrompt,
  earlierCalls,
  requestCrash,
  streamCrash,
  toolArguments,
  toolResult,
  resultImage,
  reasoningReplay,
  toolSchema,
  schemaKeywords,
  freeformTool,
  siblingText,
  longInput,
  systemMessages,
  toolChoice,
  cutoff,
  callChain,
  responseCache,
  streamAssembly,
  laterCall,
  replyShape,
  finishReason,
  callIds,
  noArguments,
  markupLeak,
  concurrentStreams,
  validHistory,
  storedResponse,
  relay,
];
