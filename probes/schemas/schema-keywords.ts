import {
  type Conversation,
  defineProbe,
  deliver,
  isObject,
  type JsonObject,
  listed,
  merge,
  NoVerdict,
  newCode,
  observe,
  observed,
  offer,
  type Refusal,
  remedy,
  repeat,
  type Target,
  type Tool,
  unlessDocumented,
  type Verdict,
} from "../../src/kit.ts";
import { allOf, askToCall, only } from "./item-tool.ts";
import { jsonSchemaKeywords, type Keywords, openApiKeywords, strictKeywords } from "./keywords.ts";

/** One way to declare a tool's parameters. */
interface Declaration extends Pick<Tool, "notation" | "strict"> {
  keywords(fixed: string): Keywords;
}

export default defineProbe({
  id: "schema-keywords",
  group: "tools",
  severity: "high",
  requirement: "A tool is accepted with the schema keywords that zod, pydantic and MCP servers emit.",
  method:
    "One schema holds them all: as JSON Schema, in strict mode, or in the subset of OpenAPI that Gemini's parameters field takes. If it is refused while a plain one is accepted, each keyword is sent alone. A refusal that says a keyword is not supported is a warning. Values that only the schema gives show that it reached the model.",
  impact: "Agents send all their tools with every request, so one such keyword makes every request fail.",
  outcomes: {
    accepted: { status: "pass", title: "Common schema keywords are accepted" },
    refused: { status: "fail", defect: "schema-refused", title: "Common schema keywords make the request fail" },
    "refused-openly": { status: "warn", defect: "schema-refused", title: "Common schema keywords are not supported" },
    documented: { status: "warn", defect: "schema-refused", title: "Schema keywords are refused, as documented" },
    "schema-lost": { status: "fail", defect: "tool-schema", title: "A schema with common keywords is lost" },
    "const-lost": {
      status: "warn",
      defect: "schema-const-lost",
      title: "The value of a const never reaches the model",
    },
  },
  run: (target) => judge(target, { notation: "json-schema", keywords: jsonSchemaKeywords }),
  variants: {
    strict: { needs: "strict-tools", run: (target) => judge(target, { strict: true, keywords: strictKeywords }) },
    openapi: {
      needs: "openapi-parameters",
      run: (target) => judge(target, { notation: "openapi", keywords: openApiKeywords }),
    },
  },
});

function ask({ notation, strict }: Declaration, used: JsonObject[], shelf: string, which: number): Conversation {
  const schema = used.reduce(merge, {
    ...allOf({ shelf: only(shelf) }),
    additionalProperties: strict ? false : undefined,
  });
  const names = Object.keys(isObject(schema.properties) ? schema.properties : {});
  const required = names.filter((name) => strict || name === "shelf" || name === "kind");
  return askToCall({ name: "get_item", parameters: { ...schema, required }, notation, strict }, which);
}

type Outcome = "accepted" | "schema-lost" | "const-lost" | "refused" | "refused-openly" | "documented";

async function judge(target: Target, declaration: Declaration): Promise<Verdict<Outcome>> {
  const hasConst = "const" in declaration.keywords("");
  const slots = { shelf: "an enum", ...(hasConst && { fixed: "a const" }) } as Record<"shelf" | "fixed", string>;
  let refused = false;
  return deliver(target, {
    slots,
    trial: ({ shelf, fixed }, which) => ask(declaration, Object.values(declaration.keywords(fixed)), shelf, which),
    twin: ({ shelf, fixed }, which) =>
      askToCall(
        { name: "get_item", parameters: allOf({ shelf: only(shelf), ...(hasConst && { kind: only(fixed) }) }) },
        which,
      ),
    twinIs: "with a plain schema",
    remedy: "flat-schema",
    needsProof: true,
    arrived: "accepted",
    lost: (missing) => (missing.includes("shelf") ? "schema-lost" : "const-lost"),
    suspect: () => "The server or its chat template",
    refused({ kind }) {
      refused = kind === "refused";
      return undefined;
    },
  }).catch((error) => {
    if (refused && error instanceof NoVerdict) return judgeRefusal(target, declaration);
    throw error;
  });
}

const isOpen = ({ crash, message }: Refusal): boolean =>
  !crash && /not (yet |currently )?(support|allowed|permitted)|n't support|unsupported/i.test(message);

/** A refusal does not depend on the model, so its answers are not read. */
async function judgeRefusal(target: Target, declaration: Declaration): Promise<Verdict<Outcome>> {
  const keywords = declaration.keywords(newCode());
  const lax = { ...declaration, strict: undefined };
  // Strict mode demands additionalProperties, so its plain schema is no control for that keyword.
  if (declaration.strict && (await target.send(ask(lax, Object.values(keywords), newCode(), 0))).refusal)
    return judgeRefusal(target, lax);
  const plain = await offer(target, ask(declaration, [], newCode(), 0));
  const sample = (used: JsonObject[]) => async (which: number) =>
    observe(await target.send(ask(declaration, used, newCode(), which)), () => false);
  const experiment = await repeat(target, sample(Object.values(keywords)), 2);
  const refusal = experiment.fault?.exchange.refusal;
  if (!refusal) return { outcome: "thin-evidence", experiment, summary: "The schema was refused, and then accepted." };

  const alone = await Promise.all(Object.values(keywords).map((schema) => sample([schema])(0)));
  const culprits = Object.keys(keywords).filter((_, at) => alone[at]?.wrong);
  const rest = Object.entries(keywords).flatMap(([name, schema]) => (culprits.includes(name) ? [] : [schema]));
  const named = culprits.length > 0 ? listed(culprits) : "all the keywords together";
  const verdict: Verdict<Outcome> = {
    // Each vendor's strict mode takes its own subset.
    outcome: isOpen(refusal) || (declaration.strict && !refusal.crash) ? "refused-openly" : "refused",
    experiment: { ...experiment, controls: observed([{ exchange: plain }]).trials },
    summary: `A schema with ${named} is refused, and a plain one accepted. It said: ${refusal.message}`,
    cause: /unknown name .* at .*parameters/i.test(refusal.message)
      ? "The server: it passes JSON Schema uncleaned to Gemini's parameters field, which takes only a subset."
      : undefined,
    remedies: [remedy("clean-schema", !(await sample(rest)(0)).wrong)],
  };
  return refusal.crash ? verdict : unlessDocumented(target, "json-schema", verdict);
}
