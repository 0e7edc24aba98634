import {
  compare,
  defineProbe,
  type Exchange,
  NoVerdict,
  observe,
  oneAtATime,
  openOrScript,
  remedy,
  replay,
  type Target,
  withoutReasoning,
} from "../../src/kit.ts";

const damage = {
  "call-lost": "lacked the call",
  "call-garbled": "had a call with a broken name or arguments",
  "call-repeated": "had the same call twice",
  "values-as-text": "had the call's values in their text too",
};
type Damage = keyof typeof damage;

export default defineProbe({
  id: "later-call",
  group: "tools",
  severity: "high",
  requirement: "A call that is streamed after a result comes out as it does unstreamed.",
  method:
    "The model is given the first of two results, and its next call is streamed. The control is the same request unstreamed. A sentence that mentions a value is the model's own; a line that holds nothing else, or the arguments' JSON, is not.",
  impact: "Nearly every call of an agent is streamed after a result, so the first step works and the rest do not.",
  outcomes: {
    intact: { status: "pass", title: "Calls are streamed intact after a result" },
    "values-as-text": { status: "fail", defect: "call-echoed", title: "A streamed call's values also come as text" },
    "call-lost": { status: "fail", defect: "later-call", title: "Streamed calls go missing after a result" },
    "call-garbled": { status: "fail", defect: "later-call", title: "Streamed calls are garbled after a result" },
    "call-repeated": { status: "fail", defect: "later-call", title: "Streamed calls come twice after a result" },
  },
  streamed: true,
  dependsOn: ["response-cache"],
  async run(target) {
    const plain = target.inMode(false);
    const sample = (sender: Target) => async (which: number) =>
      observe(await sender.send(replay(await openOrScript(plain, oneAtATime, which))), damageIn);
    const control = sample(plain);
    const trial = async (which: number) => {
      const seen = await sample(target)(which);
      if (seen.wrong !== "refused") return seen;
      // A refused history is for valid-history to report.
      const outcome = (await control(which)).exchange.refusal ? "replay-refused" : "unsupported";
      throw new NoVerdict(outcome, `The request was refused: ${seen.exchange.refusal?.message}`);
    };

    const experiment = await compare(target, { trial, control });
    const { trials, controls, fault } = experiment;
    if (!fault)
      return { outcome: "intact", experiment, summary: `${trials.right()} streams had the next call intact.` };
    const outcome = fault.wrong as Damage;
    return {
      outcome,
      experiment,
      summary: `After a result, ${trials.wrong(outcome)} streams ${damage[outcome]}; ${controls.right()} unstreamed replies were right.`,
      cause: "The server: a model cannot tell whether its reply is streamed.",
      remedies: [remedy("no-stream", true)],
    };
  },
});

const bare = (text: string): string => text.replace(/[^\p{L}\p{N}]/gu, "");
const compact = (text: string): string => text.replace(/\s/g, "");

function damageIn({ conversation, turn: { calls, text } }: Exchange): Damage | false {
  if (calls.length === 0) return "call-lost";
  const name = conversation.tools?.[0]?.name;
  const cities = calls.flatMap(({ name: called, arguments: input }) =>
    called === name && typeof input?.city === "string" && input.city ? input.city : [],
  );
  if (cities.length < calls.length) return "call-garbled";
  if (new Set(cities).size < cities.length) return "call-repeated";

  const said = withoutReasoning(text);
  const lines = said.split("\n").map(bare);
  const copies = cities.flatMap((city) => [city, `city ${city}`, `${name} ${city}`, `${name} city ${city}`]).map(bare);
  const hasJson = calls.some(({ argumentsText }) => compact(said).includes(compact(argumentsText)));
  return (hasJson || copies.some((copy) => lines.includes(copy))) && "values-as-text";
}
