import type { Probe } from "../src/kit.ts";
import earlierCalls from "./arrival/earlier-calls.ts";
import systemPrompt from "./arrival/system-prompt.ts";
import toolDefinitions from "./arrival/tool-definitions.ts";
import requestCrash from "./crashes/request-crash.ts";
import streamCrash from "./crashes/stream-crash.ts";
import relay from "./gateway/relay.ts";
import parallelCalls from "./pairing/parallel-calls.ts";
import toolOrder from "./pairing/tool-order.ts";
import toolOrderRotated from "./pairing/tool-order-rotated.ts";
import toolOrderScripted from "./pairing/tool-order-scripted.ts";
import signatureCorrupt from "./signature/signature-corrupt.ts";
import { crossConversation, crossKey, crossModel, crossRoute } from "./signature/signature-cross.ts";
import signatureMissing from "./signature/signature-missing.ts";
import signatureOptional from "./signature/signature-optional.ts";
import signatureReplay from "./signature/signature-replay.ts";
import signatureStore from "./signature/signature-store.ts";
import toolArguments from "./tools/arguments.ts";
import callChain from "./tools/call-chain.ts";
import callIds from "./tools/call-ids.ts";
import concurrentStreams from "./tools/concurrent-streams.ts";
import cutoff from "./tools/cutoff.ts";
import finishReason from "./tools/finish-reason.ts";
import freeformTool from "./tools/freeform-tool.ts";
import laterCall from "./tools/later-call.ts";
import longInput from "./tools/long-input.ts";
import markupLeak from "./tools/markup-leak.ts";
import noArguments from "./tools/no-arguments.ts";
import reasoningReplay from "./tools/reasoning-replay.ts";
import replyShape from "./tools/reply-shape.ts";
import responseCache from "./tools/response-cache.ts";
import resultImage from "./tools/result-image.ts";
import schemaKeywords from "./tools/schema-keywords.ts";
import siblingText from "./tools/sibling-text.ts";
import storedResponse from "./tools/stored-response.ts";
import streamAssembly from "./tools/stream-assembly.ts";
import systemMessages from "./tools/system-messages.ts";
import toolChoice from "./tools/tool-choice.ts";
import toolResult from "./tools/tool-result.ts";
import toolSchema from "./tools/tool-schema.ts";
import validHistory from "./tools/valid-history.ts";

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
