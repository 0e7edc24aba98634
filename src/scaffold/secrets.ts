import type { Provider } from "../config/provider.ts";
import { expand } from "../config/variables.ts";

const awsCredentials = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];

/** The environment variables that these providers read, which a workflow has to pass on by name. */
export function secretsOf(providers: Provider[]): string[] {
  const names = new Set<string>();
  for (const { apiKeyEnv, auth, withoutKey, baseUrl, headers } of providers) {
    const signs = auth === "sigv4" || withoutKey === "sigv4";
    for (const name of [...apiKeyEnv, ...(signs ? awsCredentials : [])]) names.add(name);
    expand([baseUrl, ...Object.values(headers)].join("\n"), (name) => {
      names.add(name);
      return "";
    });
  }
  return [...names];
}
