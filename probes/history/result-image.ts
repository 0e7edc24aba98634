import {
  breakageIn,
  type Conversation,
  compare,
  defineProbe,
  extend,
  filler,
  NoVerdict,
  observe,
  oneCall,
  openOrScript,
  remedy,
  type Target,
  user,
  withoutReasoning,
} from "../../src/kit.ts";
import { draw, namesStripes, newStripes } from "./picture.ts";

const question = "the colours of the four stripes in this picture, from left to right.";

/** Puts an image, or none, somewhere in a request. */
type Place = (image: string | undefined, which: number) => Promise<Conversation>;

const inMessage: Place = async (image) => ({ messages: [{ ...user(`Name ${question}`), image }] });

const inResultOf =
  (target: Target): Place =>
  async (image, which) => {
    const { conversation, turn, called } = await openOrScript(target, oneCall, which);
    const content = `The code is four words: ${question}`;
    return extend(conversation, turn, {
      role: "results",
      results: called.map((_, call) => ({ call, content, image })),
    });
  };

export default defineProbe({
  id: "result-image",
  group: "tools",
  severity: "high",
  requirement: "An image in a tool result reaches a model that can see, or is openly refused.",
  method:
    "A result holds a small PNG of four stripes, and the model is asked for their colours. The control has the picture in a user message; a model that cannot read it there gets no fail. The reported input tokens show whether the image was left out, or sent as text.",
  impact: "The model is not shown the screenshot or the file that it asked for, and makes up what is in it.",
  outcomes: {
    seen: { status: "pass", title: "Images in results reach the model" },
    dropped: { status: "fail", defect: "result-image", title: "An image in a result is left out" },
    "as-text": { status: "fail", defect: "result-image-as-text", title: "An image in a result is sent as base64 text" },
    crashed: { status: "fail", defect: "result-image", title: "An image in a result gets a server error" },
    unseen: {
      status: "warn",
      defect: "result-image",
      title: "The model reads an image in a message, and not in a result",
    },
  },
  needs: "result-images",
  dependsOn: ["tool-result", "response-cache"],
  async run(target) {
    const inResult = inResultOf(target);
    const sample = (place: Place) => async (which: number) => {
      const stripes = newStripes();
      const exchange = await target.send(await place(draw(stripes), which));
      const seen = observe(exchange, ({ turn }) => !namesStripes(withoutReasoning(turn.text), stripes) && "unseen");
      const { refusal } = exchange;
      // Servers without vision refuse with any status.
      const isCrash = place === inResult && refusal?.crash && !/not support|unsupported/i.test(refusal.message);
      const isEmpty = place === inResult && breakageIn(exchange) === "empty";
      if (seen.wrong !== "refused" && !isEmpty) return seen;
      // The control has no result, so it does not show that the image is what breaks this request.
      const plain = await target.send(await place(undefined, which));
      if (isEmpty && breakageIn(plain))
        throw new NoVerdict("thin-evidence", "The answer to a result is empty, with an image and without.");
      if (isEmpty || (isCrash && !plain.refusal)) return seen;
      const outcome = plain.refusal ? "replay-refused" : "unsupported";
      throw new NoVerdict(outcome, `The request with an image was refused: ${refusal?.message}`);
    };

    const experiment = await compare(target, { trial: sample(inResult), control: sample(inMessage) }).catch(
      explainBlindness,
    );
    const { trials, controls, fault } = experiment;
    if (!fault)
      return { outcome: "seen", experiment, summary: `${trials.right()} answers named the picture's colours.` };
    const twins = `${controls.right()} answers named them with the picture in a user message`;
    const finding = { experiment, remedies: [remedy("image-in-message", true)] };
    const { refusal } = fault.exchange;
    if (refusal) {
      const summary = `${trials.wrong("refused")} requests for a picture's colours failed; ${twins}. It said: ${refusal.message}`;
      return { ...finding, outcome: "crashed", summary };
    }

    const summary = `${trials.wrong()} answers lacked the colours of the picture in a result; ${twins}.`;
    const [result, message] = await Promise.all([costOfImage(target, inResult), costOfImage(target, inMessage)]);
    // A short notice may stand in the image's place.
    if (message.picture > 0 && Math.abs(result.picture) <= message.picture / 4 && result.comment === 0) {
      const cause = `The server: the image adds ${message.picture} input tokens to a user message, and ${result.picture} to a result.`;
      return { ...finding, outcome: "dropped", summary, cause };
    }
    if (message.comment === 0 && result.comment > commentWords / 2) {
      const cause = `The server: a longer file of the same picture adds ${result.comment} input tokens to a result, and none to a user message.`;
      return { ...finding, outcome: "as-text", summary, cause };
    }
    return {
      ...finding,
      outcome: "unseen",
      summary,
      cause: "The server or the model: the reported token counts could not tell which.",
    };
  },
});

function explainBlindness(error: unknown): never {
  if (!(error instanceof NoVerdict) || error.outcome !== "weak-model") throw error;
  const summary = "The model cannot read the picture in a user message either, so it may have no vision.";
  throw new NoVerdict("weak-model", summary, error.details);
}

const commentWords = 100;

/** The input tokens that a picture adds in this place, and those that a comment in its file adds. NaN without counts. */
async function costOfImage(target: Target, place: Place): Promise<{ picture: number; comment: number }> {
  const stripes = newStripes();
  const count = async (image?: string) => (await target.send(await place(image, 0))).inputTokens ?? Number.NaN;
  const [none, plain, long] = await Promise.all([
    count(),
    count(draw(stripes)),
    count(draw(stripes, filler(commentWords))),
  ]);
  return { picture: plain - none, comment: long - plain };
}
