import { createContext, runInContext } from "node:vm";
import type { Shape } from "./conversation.ts";
import type { ChatTemplate } from "./file.ts";
import { compile } from "./jinja/interpreter.ts";
import { judge } from "./judge.ts";
import { cannotRender, type Judgement, RenderError } from "./judgement.ts";

const SECONDS = 5;

/** What Transformers documents comes first. */
const SHAPES: [Shape, ...Shape[]] = [
  { arguments: "object", noText: "", content: "string" },
  { arguments: "string", noText: "", content: "string" },
  { arguments: "object", noText: null, content: "string" },
  { arguments: "string", noText: null, content: "string" },
  { arguments: "object", noText: "", content: "parts" },
  { arguments: "string", noText: "", content: "parts" },
];

class OutOfTime extends Error {}

/** Judges a template with the built-in Jinja engine. Time is limited here; memory is limited in isolate.ts. */
export async function judgeLocally({ text, tokens }: ChatTemplate): Promise<Judgement> {
  const attempt = limitedTo(SECONDS);
  const settings = { bos_token: "<bos>", eos_token: "<eos>", ...tokens, add_generation_prompt: true };
  try {
    const render = attempt(() => compile(text), "The Jinja engine cannot parse the template");
    return await judge((sent) => attempt(() => render({ ...settings, ...sent }), "The Jinja engine failed"), SHAPES);
  } catch (error) {
    if (error instanceof OutOfTime || error instanceof RenderError) return cannotRender(error.message);
    throw error;
  }
}

/** Runs jobs against one deadline. `vm` is here only for its timeout, which can interrupt a busy loop. */
function limitedTo(seconds: number) {
  const deadline = performance.now() + seconds * 1000;
  const context = createContext();
  return <T>(job: () => T, failure: string): T => {
    try {
      context.job = job;
      return runInContext("job()", context, { timeout: Math.max(1, Math.ceil(deadline - performance.now())) });
    } catch (error) {
      if (error instanceof RenderError) throw error;
      const { code, message } = error as NodeJS.ErrnoException;
      if (code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw new RenderError(`${failure}: ${message}`);
      throw new OutOfTime(`The template was stopped: it had not ended after ${seconds} seconds.`);
    }
  };
}
