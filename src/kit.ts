// Everything that a probe is written with. The built-in probes use nothing else.

export { type Breach, type BreachKind, breaksSdk, eventBreaches, fieldBreaches } from "./conversation/breach.ts";
export type { Call, Conversation, Message, Tool, ToolResult, Turn } from "./conversation/conversation.ts";
export { blankTurn, extend, results, turnsOf, user } from "./conversation/conversation.ts";
export { breakageIn, breaksAlike, isBareCrash, isCrash } from "./conversation/crash.ts";
export { type Edit, edit, editTurns } from "./conversation/edits.ts";
export {
  type Deviation,
  type Exchange,
  isFinished,
  isSignatureRefusal,
  isUnended,
  type Refusal,
} from "./conversation/exchange.ts";
export {
  exemptFromSignatures,
  familyWith,
  hasTrait,
  isClaude,
  isGemini,
  needsReasoningBack,
  signsByName,
} from "./conversation/models.ts";
export { type Difference, differenceText, type Relay, type Subject } from "./conversation/relay.ts";
export type { Feature } from "./dialects/dialect.ts";
export { Arm, type Observation, observe } from "./experiment/arm.ts";
export { compare, corroborate, type Experiment, observed, repeat } from "./experiment/experiment.ts";
export {
  defineProbe,
  mayBeCut,
  NoVerdict,
  type Probe,
  type Target,
  unlessNoVerdict,
  type Variant,
  type Verdict,
} from "./experiment/probe.ts";
export { isObject, type Json, type JsonObject, merge, parseJson, writeJson } from "./json.ts";
export { codesIn, mentions, newCode, randomText, readCodes, recalls, withoutReasoning } from "./scenario/codes.ts";
export { deliver } from "./scenario/delivery.ts";
export { unlessDocumented } from "./scenario/documented.ts";
export { everyLabel, label, withLabels } from "./scenario/labels.ts";
export { noCall, offer, requireSupport } from "./scenario/offer.ts";
export {
  askForCodes,
  attemptOpening,
  type Calls,
  cities,
  citiesOf,
  getCode,
  noOpening,
  type Opening,
  oneCall,
  open,
  openSigned,
  patience,
  type Scenario,
  sendOpening,
  threeCalls,
  twoCalls,
} from "./scenario/opening.ts";
export { otherMode, remedy } from "./scenario/remedies.ts";
export {
  forEachCall,
  oneAtATime,
  ownReplay,
  replay,
  replayAfresh,
  sharedTwoSteps,
  takeTwoSteps,
} from "./scenario/replay.ts";
export type { Screen } from "./scenario/screen.ts";
export { mayLackIds, openOrScript, script } from "./scenario/script.ts";
export { checkTokens, filler } from "./scenario/token-check.ts";
export type { Remedy } from "./schema/run.ts";
export { listed } from "./text.ts";
