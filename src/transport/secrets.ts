import type { Provider } from "../config/provider.ts";
import { variablesIn } from "../config/variables.ts";

export const awsKeys = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"];

/** CI systems hand an unset secret over as an empty one, and a pasted key often ends in a newline. */
export function readVariable(env: NodeJS.ProcessEnv, name: string): string | undefined {
  return env[name]?.trim() || (name === "AWS_REGION" ? readVariable(env, "AWS_DEFAULT_REGION") : undefined);
}

const secretWords =
  /\b(api)?key\b|token|auth|secret|passw|cookie|credential|account|organi[sz]ation|project|session|signature/i;
const soundsSecret = (name: string) => secretWords.test(name.replace(/_|(?<=[a-z])(?=[A-Z])/g, " "));
const publicVariable = /(^|_)(REGION|LOCATION|HOST|PORT|URL|VERSION)$/;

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
export function secretsOf(provider: Provider, env: NodeJS.ProcessEnv): string[] {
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
  const values = [...variables.flatMap((name) => readVariable(env, name) ?? []), ...literals];
  // Local servers are often given their own name as a key.
  return values
    .filter((value) => value !== provider.name)
    .map((value) => value.replace(/^(Bearer|Basic|Token) +/i, ""));
}
