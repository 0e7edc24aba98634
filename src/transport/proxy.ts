import { Agent } from "node:http";
import { Agent as HttpsAgent } from "node:https";
import { isLoopback } from "../url.ts";
import { UsageError } from "../usage-error.ts";

export const connectTimeoutMs = 10_000;

// Many servers close an idle connection after five seconds, and a request sent just then would be lost.
const pooling = { keepAlive: true, timeout: 4000 };
const direct = { plain: new Agent(pooling), secure: new HttpsAgent(pooling) };
const tunnels = new Map<string, Promise<Agent>>();

/** The proxy that HTTPS_PROXY, HTTP_PROXY and NO_PROXY name for an address. Loopback is never proxied. */
export function proxyFor(address: string, env: NodeJS.ProcessEnv): string | undefined {
  const url = new URL(address);
  const named = (url.protocol === "https:" && (env.https_proxy || env.HTTPS_PROXY)) || env.http_proxy || env.HTTP_PROXY;
  if (!named || isLoopback(url) || isExempt(url, env.no_proxy || env.NO_PROXY || "")) return undefined;
  // Like curl, takes `host:port` to mean HTTP.
  const proxy = named.includes("://") ? named : `http://${named}`;
  if (/^(https?|socks(5h?)?):/i.test(proxy) && URL.canParse(proxy)) return proxy;
  throw new UsageError("HTTPS_PROXY or HTTP_PROXY is not an http, https or socks5 URL.");
}

/** An entry of NO_PROXY is `*`, or a host with its subdomains, on any port or on the one that it names. */
function isExempt({ hostname, port, protocol }: URL, noProxy: string): boolean {
  const host = `.${hostname}`;
  const names = [host, `${host}:${port || (protocol === "https:" ? 443 : 80)}`];
  const entries = noProxy.toLowerCase().match(/[^,\s]+/g) ?? [];
  return entries.some((entry) => entry === "*" || names.some((name) => name.endsWith(entry.replace(/^(\*?\.)?/, "."))));
}

export async function agentFor({ protocol }: URL, proxy: string | undefined): Promise<Agent> {
  if (!proxy) return protocol === "https:" ? direct.secure : direct.plain;
  const tunnel = tunnels.get(proxy) ?? tunnelThrough(proxy);
  tunnels.set(proxy, tunnel);
  return tunnel;
}

async function tunnelThrough(proxy: string): Promise<Agent> {
  if (/^socks/i.test(proxy)) {
    const { SocksProxyAgent } = await import("socks-proxy-agent");
    // The `h` leaves names to the proxy, as an HTTP tunnel does. Its `timeout` would also end a slow reply.
    return new SocksProxyAgent(proxy.replace(/^\w+/, "socks5h"), { keepAlive: true });
  }
  const { HttpsProxyAgent } = await import("https-proxy-agent");
  const agent = new HttpsProxyAgent(proxy, pooling);
  agent.connectOpts.timeout = connectTimeoutMs;
  return agent;
}
