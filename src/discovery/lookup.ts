import type { Provider } from "../config/provider.ts";
import { classify, type Outage } from "../dialects/errors.ts";
import { type Json, parseJson } from "../json.ts";
import { clip, oneLine } from "../text.ts";
import type { Access } from "../transport/access.ts";
import { Failure } from "../transport/failure.ts";
import { type HttpProblem, type HttpReply, sendHttp, userAgent } from "../transport/http.ts";
import type { Network } from "../transport/network.ts";
import { proxyFor } from "../transport/proxy.ts";
import { isRefusal } from "../transport/sender.ts";
import { retryAfterMs, sleep } from "../transport/wait.ts";

/** A provider that is asked for a list. */
export interface Listed {
  provider: Provider;
  access: Access;
  network: Network;
}

interface ListRequest {
  path: string;
  /** The subject of "cannot be listed". */
  what: string;
  /** What to do when the server has no such list. */
  ifAbsent?: string;
}

const attempts = 3;
const longestWaitMs = 60_000;

/** Gets the JSON at `path`, and returns what `read` makes of it. Throws `Failure`. */
export async function lookUp<Value>(
  listed: Listed,
  { path, what, ifAbsent }: ListRequest,
  read: (body: Json) => Value | undefined,
): Promise<Value> {
  const { access, network } = listed;
  for (let attempt = 1; ; attempt++) {
    const reply = await get(listed, path);
    const isServed = "status" in reply && reply.status === 200;
    const value = isServed ? read(parseJson(new TextDecoder().decode(reply.bytes))) : undefined;
    if (value !== undefined) return value;

    const problem = "kind" in reply ? reply : problemIn(reply);
    const waitMs = ("status" in reply ? retryAfterMs(reply) : undefined) ?? 400 * attempt;
    const mayPass = ["rate-limited", "overloaded", "bad-response"].includes(problem.kind) && !problem.lasting;
    if (mayPass && attempt < attempts && waitMs <= longestWaitMs) {
      await sleep(waitMs, network.signal);
      continue;
    }
    const status = "status" in reply && !isServed ? `HTTP ${reply.status}, ` : "";
    const said = status + clip(oneLine(network.scrub(problem.message.slice(0, 4000))), 300).replace(/\.$/, "");
    const outcome = isRefusal(problem) ? "request-refused" : (problem.kind as Outage);
    const advice = ifAbsent && "status" in reply && reply.status === 404 ? ` ${ifAbsent}` : adviceOn(problem, access);
    throw new Failure(outcome, `${what} cannot be listed: ${said}.${advice}`, said);
  }
}

async function get({ provider, access, network }: Listed, path: string): Promise<HttpReply | HttpProblem> {
  const url = access.url(path);
  const headers = { "user-agent": userAgent, ...(await access.headers(url)) };
  const { signal, options } = network;
  signal.throwIfAborted();
  const route = { url, server: network.server(url), proxy: proxyFor(url, options.env) };
  return sendHttp({ ...route, headers, timeoutMs: provider.timeoutMs, signal });
}

function problemIn({ status, bytes }: HttpReply): HttpProblem {
  if (status >= 400) return classify(status, new TextDecoder().decode(bytes));
  const message = status >= 300 ? "a redirect, which canary does not follow" : "the reply is no such list";
  return { kind: "bad-response", message, lasting: true };
}

function adviceOn({ kind }: HttpProblem, { keyVariable }: Access): string {
  if (kind === "unreachable") return " Check the address, its http:// or https://, and that the server is running.";
  if (kind !== "auth") return "";
  return keyVariable
    ? ` Check the key in ${keyVariable}.`
    : " No key was sent: name its variable in apiKeyEnv or --api-key-env.";
}
