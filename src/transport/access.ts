import type { Provider } from "../config/provider.ts";
import { expand, shellLiteral, shellWord, variablesIn } from "../config/variables.ts";
import { dialects } from "../dialects/index.ts";
import { UsageError } from "../usage-error.ts";

/** A provider's address and credentials, as this environment has them. */
export interface Access {
  /** The variable that the key came from. */
  keyVariable: string | undefined;
  url(path: string): string;
  headers(url: string, body: string): Promise<Record<string, string>>;
  /** The same request as a command that holds no secret. */
  curl(path: string): string;
}

type Env = NodeJS.ProcessEnv;

const awsKeys = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"];
const secretWords =
  /\b(api)?key\b|token|auth|secret|passw|cookie|credential|account|organi[sz]ation|project|session|signature/i;
const soundsSecret = (name: string) => secretWords.test(name.replace(/_|(?<=[a-z])(?=[A-Z])/g, " "));
const publicVariable = /(^|_)(REGION|LOCATION|HOST|PORT|URL|VERSION)$/;

/** CI systems hand an unset secret over as an empty one, and a pasted key often ends in a newline. */
function read(env: Env, name: string): string | undefined {
  return env[name]?.trim() || (name === "AWS_REGION" ? read(env, "AWS_DEFAULT_REGION") : undefined);
}

/** Returns the access with the provider's `keyIndex`th key, or what is not set. */
export function accessTo(provider: Provider, env: Env, keyIndex = 0): Access | { missing: string } {
  const missing = new Set<string>();
  const fill = (template: string) =>
    expand(template, (name, fallback) => {
      const value = read(env, name) ?? fallback;
      if (value === undefined) missing.add(name);
      return value ?? "";
    });

  const named = provider.apiKeyEnv[keyIndex];
  const hasKey = named !== undefined && read(env, named) !== undefined;
  const awsInstead = !hasKey && provider.withoutKey === "sigv4" && awsKeys.every((name) => read(env, name));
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
  const region = hostRegion ?? read(env, "AWS_REGION") ?? "us-east-1";
  const sessionToken = read(env, "AWS_SESSION_TOKEN");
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

const isLiteralSecret = (name: string, value: string) =>
  !value.includes("${") && (soundsSecret(name) || soundsSecret(value) || /^(?=.*\d)[\w+/=.-]{20,}$/.test(value));

/** A header as reports show it: a secret that was typed into the config becomes a variable. */
export function shown(name: string, template: string): string {
  return isLiteralSecret(name, template) ? `\${${name.toUpperCase().replace(/\W/g, "_")}}` : template;
}

/** The environment variables that a provider reads. */
export function variablesOf(provider: Provider): string[] {
  const signs = provider.auth === "sigv4" || provider.withoutKey === "sigv4";
  const referenced = [provider.baseUrl, ...Object.values(provider.headers)].flatMap(variablesIn);
  return [...provider.apiKeyEnv, ...referenced, ...(signs ? [...awsKeys, "AWS_SESSION_TOKEN"] : [])];
}

/** Everything that must not be written down. */
export function secretsOf(provider: Provider, env: Env): string[] {
  const variables = variablesOf(provider).filter(
    (name) => provider.apiKeyEnv.includes(name) || !publicVariable.test(name),
  );
  const literals = Object.entries(provider.headers).flatMap(([name, value]) =>
    isLiteralSecret(name, value) ? [value] : [],
  );
  JSON.stringify(provider.body, (name, value: unknown) => {
    if (typeof value === "string" && soundsSecret(name)) literals.push(value);
    return value;
  });
  const values = [...variables.flatMap((name) => read(env, name) ?? []), ...literals];
  // Local servers are often given their own name as a key.
  return values
    .filter((value) => value !== provider.name)
    .map((value) => value.replace(/^(Bearer|Basic|Token) +/i, ""));
}
