import { request } from "undici";
import { z } from "zod";
import { maskKeys } from "../../secrets/key-like.ts";
import { clip, oneLine } from "../../text.ts";
import { dispatcherFor } from "../../transport/proxy.ts";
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

interface Reply {
  status: number;
  text: string;
}

type Ask = (path: string, body?: object) => Promise<Reply>;

const LARGEST_REPLY = 4 * 2 ** 20;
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

function parse<T>({ text }: Reply, schema: z.ZodType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

const messageOf = (reply: Reply): string => parse(reply, complaint)?.error ?? reply.text;

function promptIn(reply: Reply, schema: z.ZodType<string>): string {
  const prompt = parse(reply, schema);
  if (prompt !== undefined) return prompt;
  if (reply.status === 200) throw new RenderError("The server did not show its prompt. A newer version may.");
  const raised = /Jinja Exception: (.*)/s.exec(messageOf(reply))?.[1];
  throw raised
    ? new TemplateRefusal(raised)
    : new RenderError(`The server answered ${reply.status}: ${messageOf(reply)}`);
}

async function send(url: string, body: object | undefined, { apiKey, timeout, env }: ServerOptions): Promise<Reply> {
  const signal = AbortSignal.timeout(Math.ceil(timeout * 1000));
  const scrubbed = (text: string) => (apiKey ? text.replaceAll(apiKey, "[key]") : text);
  try {
    const { statusCode: status, body: stream } = await request(url, {
      method: body ? "POST" : "GET",
      headers: { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) },
      body: body ? JSON.stringify(body) : null,
      dispatcher: dispatcherFor(url, env),
      signal,
    });
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of stream) {
      size += chunk.length;
      if (size > LARGEST_REPLY) throw new Error("the reply is larger than 4 MB.");
      chunks.push(chunk);
    }
    if (status >= 300 && status < 400) throw new Error("it redirects elsewhere. Give the final address.");
    if (status === 401 || status === 403) throw new Error(`it answered ${status}. Give its key with --api-key-env.`);
    const text = Buffer.concat(chunks).toString();
    return { status, text: status === 200 ? text : scrubbed(text) };
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    throw new UsageError(
      oneLine(`${maskKeys(url)}: ${signal.aborted ? `no answer in ${timeout} s.` : message || code}`),
    );
  }
}
