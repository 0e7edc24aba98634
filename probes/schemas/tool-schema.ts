import {
  type Call,
  compare,
  defineProbe,
  deliver,
  familyWith,
  newCode,
  noCall,
  observe,
  offer,
  remedy,
  type Target,
  type Tool,
} from "../../src/kit.ts";
import { allOf, askToCall, only } from "./item-tool.ts";

export default defineProbe({
  id: "tool-schema",
  group: "tools",
  severity: "high",
  requirement: "The model sees each tool as it was defined.",
  method:
    "A value is the only one allowed in a nested property, a $ref target, an anyOf branch, and parameters named title and pattern. The control has the same values in flat parameters, and a loss is checked against the reported input tokens. Variants check that a name with double underscores comes back whole, and that optional parameters stay optional.",
  impact: "The model has to guess at parameters that it cannot see, and the tool refuses or misreads its calls.",
  outcomes: {
    intact: { status: "pass", title: "Tool definitions arrive intact" },
    "construct-lost": {
      status: "fail",
      defect: "tool-schema",
      title: "Parts of a tool's schema never reach the model",
    },
    "strict-forced": {
      status: "fail",
      defect: "strict-forced",
      title: "Optional parameters are filled in unless strict is false",
    },
    renamed: { status: "warn", defect: "tool-renamed", title: "A tool's name comes back changed" },
  },
  run: (target) =>
    deliver(target, {
      slots: {
        nested: "a nested property",
        ref: "a $ref target",
        branch: "an anyOf branch",
        title: "a parameter named title",
        pattern: "a parameter named pattern",
      },
      trial({ nested, ref, branch, title, pattern }, which) {
        const properties = {
          place: allOf({ zone: only(nested) }),
          shelf: { $ref: "#/$defs/Shelf" },
          batch: { anyOf: [only(branch), { type: "null" }] },
          title: only(title),
          pattern: only(pattern),
        };
        return askToCall(
          { name: "get_item", parameters: { ...allOf(properties), $defs: { Shelf: only(ref) } } },
          which,
        );
      },
      twin({ nested, ref, branch, title, pattern }, which) {
        const properties = {
          zone: only(nested),
          shelf: only(ref),
          batch: only(branch),
          heading: only(title),
          motif: only(pattern),
        };
        return askToCall({ name: "get_item", parameters: allOf(properties) }, which);
      },
      twinIs: "with flat parameters",
      remedy: "flat-schema",
      arrived: "intact",
      lost: "construct-lost",
      suspect(missing) {
        const family = familyWith("flat-template", target.model);
        if (!family || missing.some((slot) => slot !== "ref" && slot !== "branch")) return undefined;
        return `The server or the model's template, since ${family.name}'s own has no place for $ref or anyOf`;
      },
    }),
  variants: {
    name: {
      async run(target) {
        const named = (name: string) => sample(target, { name }, (call) => call.name !== name);
        const experiment = await compare(target, { trial: named("mcp__lab__get_item"), control: named("get_item") });
        const { trials, controls, fault } = experiment;
        if (!fault)
          return {
            outcome: "intact",
            experiment,
            summary: `${trials.right()} calls kept the name mcp__lab__get_item.`,
          };
        const summary = `${trials.wrong()} calls to mcp__lab__get_item came back as ${fault.exchange.turn.calls[0]?.name}; ${controls.right()} kept a plain name.`;
        return {
          outcome: "renamed",
          experiment,
          summary,
          cause: "The server or the model.",
          remedies: [remedy("plain-tool-name", true)],
        };
      },
    },
    optionals: {
      needs: "strict-switch",
      async run(target) {
        const isFilled = (call: Call) => Object.keys(optionals).every((name) => name in (call.arguments ?? {}));
        const experiment = await compare(target, {
          trial: sample(target, { name: "get_item" }, isFilled),
          control: sample(target, { name: "get_item", strict: false }, isFilled),
        });
        const { trials, controls, fault } = experiment;
        if (!fault)
          return { outcome: "intact", experiment, summary: `${trials.right()} calls left optional parameters out.` };
        const summary = `${trials.wrong()} calls filled in every optional parameter; ${controls.right()} with strict: false did not.`;
        return { outcome: "strict-forced", experiment, summary, remedies: [remedy("strict-false", true)] };
      },
    },
  },
});

const optionals = { note: { type: "string" }, limit: { type: "integer" }, verbose: { type: "boolean" } };

function sample(target: Target, tool: Pick<Tool, "name" | "strict">, isWrong: (call: Call) => boolean) {
  return async (which: number) => {
    const parameters = { type: "object", properties: { shelf: only(newCode()), ...optionals }, required: ["shelf"] };
    const exchange = await offer(target, askToCall({ ...tool, parameters }, which));
    const [call] = exchange.turn.calls;
    if (!call) return noCall(exchange);
    return observe(exchange, () => isWrong(call) && "changed");
  };
}
