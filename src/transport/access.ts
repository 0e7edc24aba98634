import type { Provider } from "../config/provider.ts";
import { expand, shellLiteral, shellWord } from "../config/variables.ts";
import { dialects } from "../dialects/index.ts";
import { UsageError } from "../usage-error.ts";
import { awsKeys, readVariable, shown } from "./secrets.ts";

/** A provider's address and credentials, as this environment has them. */
export interface Access {
  /** The variable that the key came from. */
  keyVariable: string | undefined;
  url(path: string): string;
  headers(url: string, body: string): Promise<Record<string, string>>;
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
  const baseUrl = fill(provider.baseUrl).replace(/(?<!:)\/\/+/g, "/");

  if (missing.size > 0) return { missing: [...missing].join(" and ") };
  if (!/^https?:/i.test(baseUrl) || !URL.canParse(baseUrl)) {
    throw new UsageError(`${provider.name}: baseUrl ${provider.baseUrl} does not make an http or https URL.`);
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
      const signed = await new AwsV4Signer({ method: "POST", url, headers, body, ...credentials }).sign();
      return Object.fromEntries(signed.headers as Headers & Iterable<[string, string]>);
    },
    curl(path) {
      const words = ["curl -sS", shellWord(withPath(provider.baseUrl, path))];
      for (const [name, template] of templates) words.push("-H", shellWord(`${name}: ${shown(name, template)}`));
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

/** Keeps a query, such as Azure's api-version, at the end. */
function withPath(baseUrl: string, path: string): string {
  const [base = "", query] = baseUrl.split("?");
  return base.replace(/\/+$/, "") + path + (query ? (path.includes("?") ? "&" : "?") + query : "");
}
