import { compose } from "./compose.ts";
import type { Prompt, Reply, Tool, Turn } from "./conversation.ts";
import type { Exchange } from "./exchange.ts";
import type { Fault } from "./faults/fault.ts";
import { plan, speak } from "./model/index.ts";
import { callableTools } from "./model/permission.ts";
import { countInputTokens, countSignedTokens, render } from "./render.ts";
import type { Setup } from "./settings.ts";
import { checkSignatures, sign } from "./signatures.ts";
import { remember } from "./stored-responses.ts";
import { validate } from "./validate.ts";

/** From a parsed request to its reply, or to a thrown Refusal. Faults step in between the stages. */
export async function answer(exchange: Exchange, faults: Fault[], { script, allowedTools }: Setup): Promise<Reply> {
  const { request, rules } = exchange;
  for (const fault of faults) Object.assign(rules, fault.rules);
  for (const fault of faults) fault.request?.(request, exchange);
  validate(exchange);
  checkSignatures(exchange);

  const prompt = render(exchange);
  // Decided before the faults, which may damage a tool past recognition.
  const callable = new Set(callableTools(prompt, allowedTools));
  for (const fault of faults) fault.prompt?.(prompt, exchange);

  const turn = (await script?.(request, exchange.behaviour)) ?? modelTurn(prompt, callable, exchange, faults);

  const reply = compose(turn, exchange, countInputTokens(prompt) + countSignedTokens(exchange));
  sign(reply, exchange);
  for (const fault of faults) await fault.reply?.(reply, exchange);
  remember(reply, exchange);
  return reply;
}

function modelTurn(prompt: Prompt, callable: Set<Tool>, { rules, instance }: Exchange, faults: Fault[]): Turn {
  const tools = prompt.tools.filter((tool) => callable.has(tool));
  const intent = plan(prompt, tools, rules.readsIds);
  for (const fault of faults) fault.intent?.(intent, instance.random);
  return speak(intent, prompt, tools);
}
