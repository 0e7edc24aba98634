import * as z from "zod";
import { dialectIds } from "../dialects/index.ts";
import { authSchemes, type ProviderEntry } from "./entry.ts";
import { listenAddressForm, parseListenAddress } from "./listen-address.ts";
import { presetNames } from "./presets.ts";

/** A program may pass 4.1 or true where it means the text. */
const text = z.union([z.string(), z.number(), z.boolean()], { error: "must be text" }).transform(String);
const name = text.pipe(z.string().trim().min(1, "must not be empty"));
/** A model's id may hold a comma, as `g,model` does, but no space after it. */
const listedName = name.refine((value) => !/,\s/.test(value), "holds several names. Write a list in brackets: [a, b]");
const positive = z.coerce.number<number>({ error: "must be a number" }).positive("must be a number above 0");

// The value is never quoted back, since the usual mistake is to paste the key itself.
const variable = z
  .string({ error: "must be the name of an environment variable" })
  .transform((value) => value.replace(/^\$\{?(\w+)\}?$/, "$1"))
  .refine(isVariableName, {
    error: ({ input }) =>
      /^Bearer\s/i.test(String(input))
        ? 'must be the name of the variable alone, such as MY_API_KEY. canary adds "Bearer"'
        : "must be the name of an environment variable, such as MY_API_KEY, and not the key itself",
  });

function isVariableName(value: string): boolean {
  return /^[A-Z_]\w*$/i.test(value) && !(value.length >= 20 && /[a-z]/.test(value) && /\d/.test(value));
}

function oneOrMore<Item extends z.ZodType<string>>(item: Item) {
  return z
    .union([item, z.array(item)], { error: "must be a name or a list of names" })
    .transform((value) => [...new Set([value].flat() as string[])]);
}

export const providerSchema = z.strictObject({
  preset: z.enum(presetNames).optional().describe("Supplies dialect, URL and key variable. Default: the entry's name."),
  dialect: z.enum(dialectIds).optional().describe("The wire protocol."),
  baseUrl: name.optional().describe("What precedes /chat/completions, /responses, /messages, /models/… or /model/…"),
  apiKeyEnv: oneOrMore(variable)
    .optional()
    .describe("The variable that holds the key. A second tests cross-key replay."),
  auth: z.enum(authSchemes).optional().describe("How the key is sent. Default: as the preset or the dialect does."),
  headers: z.record(z.string(), text).optional().describe("Extra headers. ${NAME} reads an environment variable."),
  body: z.record(z.string(), z.json()).optional().describe("Merged into every request. null removes a default."),
  models: oneOrMore(listedName)
    .refine((models) => models.length > 0, "must name a model")
    .describe("The models to probe: ids, or patterns such as gemma* over the endpoint's list."),
  hosts: oneOrMore(listedName)
    .refine((hosts) => hosts.length > 0, "must be all, or name a host")
    .optional()
    .describe("Behind a router: all, or the hosts to probe. Each is a target of its own."),
  failoverTo: oneOrMore(name).optional().describe("Providers that may take over a conversation from this one."),
  expect: z
    .record(
      z.string(),
      z.union([oneOrMore(name), z.record(z.string(), oneOrMore(name))], {
        error: 'must be an outcome, a list of them, or under a model\'s id lines of "probe: outcome"',
      }),
    )
    .optional()
    .describe("By probe or defect, under a model's id or for all: known outcomes, which exit 0, or a required pass."),
  concurrency: positive.int("must be a whole number").optional().describe("Requests at once. Default: 8."),
  requestsPerMinute: positive.optional().describe("Spaces requests evenly. Default: no limit."),
  timeout: positive
    .max(86_400, "must be in seconds, up to a day")
    .optional()
    .describe("Seconds to wait. Default: 120."),
} satisfies Record<keyof ProviderEntry, z.ZodType>);

export const configSchema = z.strictObject({
  providers: z.record(z.string(), providerSchema),
  probes: oneOrMore(name).optional().describe("Modules with probes of your own, relative to this file."),
  simulateUpstream: text
    .refine(parseListenAddress, listenAddressForm)
    .optional()
    .describe("[HOST:]PORT, where canary serves the gateways' upstream during a run."),
  sameModel: z
    .record(z.string(), oneOrMore(name))
    .optional()
    .describe("For each name, the model ids that reports rank as that one model."),
  siteUrl: name
    .refine(
      (url) => /^https?:\/\/[^\s@?#{}]+$/.test(url) && URL.canParse(url),
      "must be an address such as https://example.com/canary, with no password or query",
    )
    .optional()
    .describe("Where the site is published, for links in its feed, badges and commands."),
});
