import { clip } from "../../text.ts";
import {
  conversation,
  FIRST,
  QUESTION,
  SECOND,
  type Shape,
  type TemplateInput,
  type ToolRound,
} from "./conversation.ts";
import {
  cannotRender,
  evidence,
  type Judgement,
  RenderError,
  TemplateRefusal,
  type TemplateVerdict,
} from "./judgement.ts";

export type Renderer = (conversation: TemplateInput) => string | Promise<string>;
type Render = (exchange: ToolRound) => Promise<string>;

/** A template is blamed only for what it does in the shape that suits it best. */
const BEST_FIRST: TemplateVerdict[] = [
  "keeps-pairing",
  "positional",
  "refuses-reordered",
  "refuses-parallel",
  "drops-results",
  "drops-calls",
  "cannot-render",
];

const NEEDS_NULL =
  "Calls are written only beside null content: a server that passes empty text, as llama.cpp does, loses them.";

export async function judge(renderer: Renderer, shapes: [Shape, ...Shape[]]): Promise<Judgement> {
  const judgements: Judgement[] = [];
  for (const shape of shapes) {
    const render: Render = async (exchange) => trusted(await renderer(conversation(exchange, shape)));
    try {
      const judgement = await examine(render);
      if (judgement.verdict === "keeps-pairing" || judgement.verdict === "positional") {
        const needsNull = shape.noText === null && judgements.some(({ verdict }) => verdict === "drops-calls");
        return needsNull ? { ...judgement, summary: `${judgement.summary} ${NEEDS_NULL}` } : judgement;
      }
      judgements.push(judgement);
    } catch (error) {
      if (!(error instanceof RenderError)) throw error;
      const refused =
        error instanceof TemplateRefusal ? "The template refuses even a single call and its result: " : "";
      judgements.push(cannotRender(refused + error.message));
    }
  }
  const rank = (judgement: Judgement) => BEST_FIRST.indexOf(judgement.verdict);
  return judgements.reduce((best, judgement) => (rank(judgement) < rank(best) ? judgement : best));
}

function trusted(prompt: string): string {
  if (/\[object (Map|Object)\]/.test(prompt)) {
    throw new RenderError("The Jinja engine printed [object Map] in place of a value, so this is not the real prompt.");
  }
  if (!prompt.includes(QUESTION)) {
    throw new RenderError("The user's message is missing from the output. Is this a Jinja chat template?");
  }
  return prompt;
}

/** Two calls and their results, with up to three changes. Only `exchanged` changes which city has which code. */
function exchange({ reversed = false, exchanged = false, renamed = false } = {}): ToolRound {
  const [a, b] = renamed ? [SECOND.id, FIRST.id] : [FIRST.id, SECOND.id];
  const [x, y] = exchanged ? [SECOND.code, FIRST.code] : [FIRST.code, SECOND.code];
  const calls = [
    { id: a, city: FIRST.city },
    { id: b, city: SECOND.city },
  ];
  const results = [
    { id: a, code: x },
    { id: b, code: y },
  ];
  return { calls, results: reversed ? results.toReversed() : results };
}

const PLAIN = exchange();
const REVERSED = exchange({ reversed: true });
const SINGLE: ToolRound = { calls: PLAIN.calls.slice(0, 1), results: PLAIN.results.slice(0, 1) };

/** Every way to send one meaning. Trading the ids shows up a template that prints or sorts them on results alone. */
const spellings = (exchanged: boolean): ToolRound[] =>
  [false, true].flatMap((renamed) => [true, false].map((reversed) => exchange({ reversed, exchanged, renamed })));

async function examine(render: Render): Promise<Judgement> {
  const plain = await orRefusal(render(PLAIN));
  if (plain instanceof TemplateRefusal) {
    await render(SINGLE);
    return refusal("refuses-parallel", "takes one call in a turn, but refuses two", plain);
  }
  const lost = losses(plain, PLAIN);
  if (lost) return lost;
  const reversed = await orRefusal(render(REVERSED));
  if (reversed instanceof TemplateRefusal) {
    return refusal("refuses-reordered", "takes results in call order, but refuses them reversed", reversed);
  }
  return losses(reversed, REVERSED) ?? compare(render);
}

async function orRefusal(prompt: Promise<string>): Promise<string | TemplateRefusal> {
  return prompt.catch((error: unknown) => (error instanceof TemplateRefusal ? error : Promise.reject(error)));
}

function refusal(verdict: TemplateVerdict, what: string, { message }: TemplateRefusal): Judgement {
  return { verdict, summary: `The template ${what}: ${clip(message, 400)}` };
}

function losses(prompt: string, sent: ToolRound): Judgement | undefined {
  const missing = (values: string[]) => values.filter((value) => !prompt.toLowerCase().includes(value.toLowerCase()));
  const cities = missing(sent.calls.map(({ city }) => city));
  const codes = missing(sent.results.map(({ code }) => code));
  const lost = [...cities.map((city) => `the call for ${city}`), ...codes.map((code) => `the result ${code}`)];
  if (lost.length === 0) return undefined;
  return {
    verdict: cities.length > 0 ? "drops-calls" : "drops-results",
    summary: `The model never sees ${new Intl.ListFormat("en", { type: "disjunction" }).format(lost)}.`,
    evidence: evidence(prompt, sent),
  };
}

/** The pairing is lost exactly when two exchanges of opposite meaning give the same bytes. */
async function compare(render: Render): Promise<Judgement> {
  const [right, swapped] = [spellings(false), spellings(true)];
  const prompts = await renderSteadily(render, [...right, ...swapped]);
  const promptOf = (sent: ToolRound | undefined) => (sent && prompts.get(sent)) ?? "";
  for (const one of right) {
    const prompt = promptOf(one);
    const twin = swapped.find((other) => promptOf(other) === prompt);
    if (!twin) continue;
    const ids = prompt.includes(FIRST.id) ? " Ids are printed, but not on both the calls and the results." : "";
    return {
      verdict: "positional",
      summary: `Two conversations that give the cities opposite codes become the same prompt, byte for byte.${ids}`,
      evidence: evidence(prompt, one, twin),
    };
  }
  const [reversed, plain] = [promptOf(right[0]), promptOf(right[1])];
  const how = reversed === plain ? "Results are put back in call order" : "Each result is marked with its call";
  return {
    verdict: "keeps-pairing",
    summary: `${how}, so the prompt shows which city has which code.`,
    evidence: evidence(reversed, REVERSED),
  };
}

/** A template may print the time. Prompts that differ for that reason must not pass for a kept pairing. */
async function renderSteadily(render: Render, exchanges: ToolRound[]): Promise<Map<ToolRound, string>> {
  for (let attempt = 0; attempt < 3; attempt++) {
    const before = await render(PLAIN);
    const prompts = new Map<ToolRound, string>();
    for (const sent of exchanges) prompts.set(sent, await render(sent));
    if (before === (await render(PLAIN))) return prompts;
  }
  throw new RenderError("The same conversation gives a different prompt each time, so prompts cannot be compared.");
}
