import type { Provider } from "../config/provider.ts";
import { dialects } from "../dialects/index.ts";
import { withAccountPlaceholder } from "../secrets/accounts.ts";
import { awsKeys } from "../secrets/provider-secrets.ts";
import { publicHeader, publicUrl } from "../secrets/public-entry.ts";
import { withPath } from "../url.ts";
import { UsageError } from "../usage-error.ts";
import { expand, readVariable, shellLiteral, shellWord } from "../variables.ts";

/** A provider's address and credentials, as this environment has them. */
export interface Access {
  /** The variable that the key came from. */
  keyVariable: string | undefined;
  url(path: string): string;
  headers(url: string, body?: string): Promise<Record<string, string>>;
  /** The same request as a command that holds no secret. */
  curl(path: string): string;
}

/** Returns the access with the provider's `keyIndex`th key, or what is not set. */
export function accessTo(provider: Provider, env: NodeJS.ProcessEnv, keyIndex = 0): Access | { missing: string } {
  const missing = new Set<string>();
  const fill = (template: string) =>
    expand(template, (name, fallback) => {
      const value = readVariable(env, name) ?? fallback;
      if (value === undefined) missing.add(name);
      return value ?? "";
    });

  const named = provider.apiKeyEnv[keyIndex];
  const hasKey = named !== undefined && readVariable(env, named) !== undefined;
  const awsInstead = !hasKey && provider.withoutKey === "sigv4" && awsKeys.every((name) => readVariable(env, name));
  const signs = provider.auth === "sigv4" || awsInstead;
  const keyVariable = signs || (!hasKey && provider.withoutKey === "send-none") ? undefined : named;
  const [accessKeyId = "", secretAccessKey = ""] = signs ? awsKeys.map((name) => fill(`\${${name}}`)) : [];
  const templates = headerTemplates(provider, keyVariable);
  const headers = Object.fromEntries(templates.map(([name, template]) => [name, fill(template)]));
  const filled = fill(provider.baseUrl);
  const baseUrl = filled.replace(/#.*/s, "").replace(/^[^?]*/, (address) => address.replace(/(?<!:)\/\/+/g, "/"));

  if (missing.size > 0) return { missing: [...missing].join(" and ") };
  if (!/^https?:/i.test(baseUrl) || !URL.canParse(baseUrl)) {
    const shown = publicUrl(provider.name, provider.baseUrl);
    throw new UsageError(`${provider.name}: baseUrl ${shown} does not make an http or https URL.`);
  }
  const unsendable = templates.find(([name]) => /[^\t -~]/.test(headers[name] ?? ""));
  if (unsendable) {
    const source = /\$\{(\w+)/.exec(unsendable[1])?.[1] ?? `header ${unsendable[0]}`;
    throw new UsageError(`${provider.name}: ${source} holds a line break or another character that no header can.`);
  }

  const [, host, hostRegion] = /\/\/bedrock-(\w+)(?:-fips)?\.([\w-]+)\./.exec(baseUrl) ?? [];
  const service = host === "mantle" ? "bedrock-mantle" : "bedrock";
  const region = hostRegion ?? readVariable(env, "AWS_REGION") ?? "us-east-1";
  const sessionToken = readVariable(env, "AWS_SESSION_TOKEN");
  return {
    keyVariable: signs ? awsKeys[0] : keyVariable,
    url: (path) => withPath(baseUrl, path),
    async headers(url, body) {
      if (!signs) return headers;
      const { AwsV4Signer } = await import("aws4fetch");
      const credentials = { accessKeyId, secretAccessKey, sessionToken, service, region };
      const method = body === undefined ? "GET" : "POST";
      const signed = await new AwsV4Signer({ method, url, headers, body, ...credentials }).sign();
      return Object.fromEntries(signed.headers as Headers & Iterable<[string, string]>);
    },
    curl(path) {
      const words = ["curl -sS", curlUrl(provider, filled, path)];
      for (const [name, template] of templates)
        words.push("-H", shellWord(`${name}: ${publicHeader(provider.name, name, template)}`));
      if (signs) words.push("--aws-sigv4", shellLiteral(`aws:amz:${region}:${service}`), "--user", awsUser);
      if (signs && sessionToken) words.push("-H", shellWord("x-amz-security-token: ${AWS_SESSION_TOKEN}"));
      return words.join(" ");
    },
  };
}

const awsUser = shellWord("${AWS_ACCESS_KEY_ID}:${AWS_SECRET_ACCESS_KEY}");

function headerTemplates(provider: Provider, keyVariable: string | undefined): [string, string][] {
  const headers = new Map(
    Object.entries({ "content-type": "application/json", ...dialects[provider.dialect].headers }),
  );
  if (keyVariable && provider.auth === "bearer") headers.set("authorization", `Bearer \${${keyVariable}}`);
  else if (keyVariable) headers.set(provider.auth, `\${${keyVariable}}`);
  for (const [name, template] of Object.entries(provider.headers)) headers.set(name.toLowerCase(), template);
  return [...headers];
}

/** A variable that holds the whole base URL may end in a query or fragment, which the shell must keep after the path. */
function curlUrl({ name, baseUrl }: Provider, filled: string, path: string): string {
  const shown = publicUrl(name, baseUrl);
  const url = shellWord(withPath(shown, withAccountPlaceholder(path)));
  const variable = /^\$\{(\w+)\}$/.exec(shown)?.[1];
  if (!variable || !/[?#]/.test(filled)) return url;
  const query = /^[^#]*\?/.test(filled) ? `${path.includes("?") ? "&" : "?"}\${${variable}#*[?]}` : "";
  return `"\${${variable}%%[?#]*}"${shellWord(withAccountPlaceholder(path))}${query && `"${query}"`}`;
}
