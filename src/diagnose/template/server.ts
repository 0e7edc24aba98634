import { z } from "zod";
import { maskKeys } from "../../secrets/key-like.ts";
import { clip, oneLine } from "../../text.ts";
import { sendHttp } from "../../transport/http.ts";
import { proxyFor } from "../../transport/proxy.ts";
import { UsageError } from "../../usage-error.ts";
import { conversation, type Shape, type TemplateInput } from "./conversation.ts";
import { judge } from "./judge.ts";
import { type Judgement, RenderError, TemplateRefusal } from "./judgement.ts";

export interface ServerOptions {
  model?: string | undefined;
  apiKey?: string | undefined;
  /** Seconds for each request. Ollama loads the model before it renders. */
  timeout: number;
  env: NodeJS.ProcessEnv;
}

export interface ServerFinding extends Judgement {
  server: "llama.cpp" | "ollama";
  model?: string | undefined;
}

interface ServerReply {
  status: number;
  text: string;
}

type Ask = (path: string, body?: object) => Promise<ServerReply>;

const OPENAI: Shape = { arguments: "string", noText: null, content: "string" };
const OLLAMA: Shape = { arguments: "object", noText: "", content: "string" };

const llamaPrompt = z.object({ prompt: z.string() }).transform(({ prompt }) => prompt);
const ollamaPrompt = z
  .object({ _debug_info: z.object({ rendered_template: z.string() }) })
  .transform((reply) => reply._debug_info.rendered_template);
const ollamaModels = z.object({ models: z.array(z.object({ name: z.string() })) });
const complaint = z.object({
  error: z.union([z.string(), z.object({ message: z.string() }).transform(({ message }) => message)]),
});

/** The address without what is not the server's own: credentials, a query, or the path of its API. */
export function serverRoot(address: string): string {
  if (!URL.canParse(address)) throw new UsageError("The server's address is not a valid URL.");
  const { origin, pathname } = new URL(address);
  return origin + pathname.replace(/(\/v1(\/.*)?|\/api\/(chat|tags)|\/apply-template)?\/*$/, "");
}

/** Judges the prompts that a running llama.cpp or Ollama server says it would give its model. */
export async function judgeServer(root: string, options: ServerOptions): Promise<ServerFinding> {
  const ask: Ask = (path, body) => send(root + path, body, options);
  const apply = (sent: Partial<TemplateInput>) => ask("/apply-template", { model: options.model, ...sent });

  const hello = await apply({ messages: conversation({ calls: [], results: [] }, OPENAI).messages.slice(0, 1) });
  if (hello.status !== 404 && hello.status !== 405) {
    if (hello.status === 200 && parse(hello, llamaPrompt) === undefined) throw unknownServer(root);
    const judgement = await judge(async (sent) => promptIn(await apply(sent), llamaPrompt), [OPENAI]);
    return { ...judgement, server: "llama.cpp", model: options.model };
  }

  const names = parse(await ask("/api/tags"), ollamaModels)?.models.map(({ name }) => name);
  if (!names) throw unknownServer(root);
  const model = chooseModel(names, options.model);
  // A version that cannot show its prompt would answer instead, so the answer is kept to one token.
  const settings = { model, stream: false, _debug_render_only: true, options: { num_predict: 1 } };
  const judgement = await judge(
    async (sent) => promptIn(await ask("/api/chat", { ...settings, ...sent }), ollamaPrompt),
    [OLLAMA],
  );
  return { ...judgement, server: "ollama", model };
}

function unknownServer(root: string): UsageError {
  return new UsageError(`${root} does not answer like llama.cpp or Ollama. Test other servers with canary probe.`);
}

function chooseModel(names: string[], wanted: string | undefined): string {
  const model = wanted ?? (names.length === 1 ? names[0] : undefined);
  if (model) return model;
  if (names.length === 0) throw new UsageError("This Ollama server has no models.");
  throw new UsageError(`Choose a model with --model. This server has: ${oneLine(clip(names.join(", "), 1000))}.`);
}

function parse<T>({ text }: ServerReply, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

const messageOf = (reply: ServerReply): string => parse(reply, complaint)?.error ?? reply.text;

function promptIn(reply: ServerReply, schema: z.ZodType<string>): string {
  const prompt = parse(reply, schema);
  if (prompt !== undefined) return prompt;
  if (reply.status === 200) throw new RenderError("The server did not show its prompt. A newer version may.");
  const raised = /Jinja Exception: (.*)/s.exec(messageOf(reply))?.[1];
  throw raised
    ? new TemplateRefusal(raised)
    : new RenderError(`The server answered ${reply.status}: ${messageOf(reply)}`);
}

async function send(
  url: string,
  body: object | undefined,
  { apiKey, timeout, env }: ServerOptions,
): Promise<ServerReply> {
  const failure = (reason: string) => new UsageError(oneLine(`${maskKeys(url)}: ${reason}`));
  const reply = await sendHttp({
    url,
    headers: { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
    body: body && JSON.stringify(body),
    proxy: proxyFor(url, env),
    timeoutMs: timeout * 1000,
  }).catch((error: Error) => {
    throw failure(error.message);
  });
  if ("kind" in reply) throw failure(reply.kind === "timeout" ? `no answer in ${timeout} s.` : reply.message);
  const { status, bytes } = reply;
  if (status >= 300 && status < 400) throw failure("it redirects elsewhere. Give the final address.");
  if (status === 401 || status === 403) throw failure(`it answered ${status}. Give its key with --api-key-env.`);
  const text = new TextDecoder().decode(bytes);
  return { status, text: status !== 200 && apiKey ? text.replaceAll(apiKey, "[key]") : text };
}
