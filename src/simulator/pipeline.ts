import { compose } from "./compose.ts";
import type { Reply } from "./conversation.ts";
import type { Exchange } from "./exchange.ts";
import type { Fault } from "./faults/fault.ts";
import { plan, speak } from "./model/index.ts";
import { callableTools } from "./model/permission.ts";
import { countInputTokens, render } from "./render.ts";
import { checkSignatures, sign } from "./signatures.ts";
import { recall, remember } from "./stored-responses.ts";
import { validate } from "./validate.ts";
import type { Complaints } from "./wire/wire.ts";

/** From a parsed request to its reply, or to a thrown Refusal. Faults step in between the stages. */
export async function answer(exchange: Exchange, complaints: Complaints, faults: Fault[]): Promise<Reply> {
  const { request, rules } = exchange;
  recall(exchange);
  for (const fault of faults) Object.assign(rules, fault.rules);
  for (const fault of faults) fault.request?.(request, exchange);
  validate(exchange, complaints);
  checkSignatures(exchange);

  const prompt = render(request);
  // Decided before the faults, which may damage a tool past recognition.
  const permitted = new Set(callableTools(prompt, exchange.allowedTools));
  for (const fault of faults) fault.prompt?.(prompt, exchange);

  const callable = prompt.tools.filter((tool) => permitted.has(tool));
  const intent = plan(prompt, callable, rules.readsIds);
  for (const fault of faults) fault.intent?.(intent, exchange.instance.random);

  const reply = compose(speak(intent, prompt, callable), request, countInputTokens(prompt));
  sign(reply, exchange);
  for (const fault of faults) await fault.reply?.(reply, exchange);
  remember(reply, exchange);
  return reply;
}
