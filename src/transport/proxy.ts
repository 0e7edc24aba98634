import { Agent, type Dispatcher, EnvHttpProxyAgent } from "undici";
import { isLoopback } from "../url.ts";
import { UsageError } from "../usage-error.ts";

// canary times each request itself.
const untimed = { headersTimeout: 0, bodyTimeout: 0 };
const direct = new Agent(untimed);
const proxies = new WeakMap<NodeJS.ProcessEnv, Dispatcher>();

/** Honours HTTPS_PROXY, HTTP_PROXY and NO_PROXY, except that loopback is never proxied. */
export function dispatcherFor(url: string | URL, env: NodeJS.ProcessEnv): Dispatcher {
  const httpProxy = proxyUrl(env.http_proxy || env.HTTP_PROXY);
  const httpsProxy = proxyUrl(env.https_proxy || env.HTTPS_PROXY);
  if (!(httpProxy || httpsProxy) || isLoopback(url)) return direct;
  if (![httpProxy, httpsProxy].every((proxy) => !proxy || URL.canParse(proxy))) {
    throw new UsageError("HTTPS_PROXY or HTTP_PROXY is not a URL.");
  }
  const noProxy = env.no_proxy || env.NO_PROXY || "";
  const proxy = proxies.get(env) ?? new EnvHttpProxyAgent({ ...untimed, httpProxy, httpsProxy, noProxy });
  proxies.set(env, proxy);
  return proxy;
}

/** Like curl, takes `host:port` to mean HTTP. */
const proxyUrl = (value = ""): string => (value === "" || value.includes("://") ? value : `http://${value}`);
