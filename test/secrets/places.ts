/** Where a config, or a variable that it reads, can hold a secret. */
export const places = [
  ...["key", "path", "query", "bareQuery", "header", "fallback", "jsonLiteral", "jsonVariable"],
  ...["list", "nested", "urlPassword", "oddField"],
  ...["hiddenUser", "hiddenPassword", "hiddenPath", "hiddenQuery", "hiddenFragment", "partnerHeader"],
];

/** One provider has its secrets typed in, and its failover partner has them in a variable. */
export function everyPlace(origin, secrets) {
  const models = ["google/gemma-4", "absent"];
  const typed = {
    baseUrl: `${origin}/typed/${secrets.path}/v1?api-version=2026-01-01&odd=${secrets.query}&${secrets.bareQuery}`,
    apiKeyEnv: "KEY",
    headers: {
      "x-portkey-provider": "google",
      "x-odd": secrets.header,
      "x-default": `\${UNSET:-${secrets.fallback}}`,
      "x-config": `{"a":"${secrets.jsonLiteral}","b":"\${INNER}"}`,
    },
    body: {
      provider: { only: ["deepinfra"] },
      api_keys: [secrets.list],
      credentials: { login: { pin: `${secrets.nested}"\\&` } },
      callback: `https://bob:${secrets.urlPassword}@hooks.invalid/in`,
      metadata: { odd: secrets.oddField },
    },
    models,
    failoverTo: "hidden",
  };
  const hidden = { baseUrl: "${LLM_BASE_URL}", headers: { "x-odd": "${TEAM_HOST}" }, models };
  const withUser = origin.replace("//", `//${secrets.hiddenUser}:${secrets.hiddenPassword}@`);
  const env = {
    KEY: secrets.key,
    INNER: secrets.jsonVariable,
    TEAM_HOST: secrets.partnerHeader,
    LLM_BASE_URL: `${withUser}/hidden/${secrets.hiddenPath}/v1?k=${secrets.hiddenQuery}#${secrets.hiddenFragment}`,
  };
  return { providers: { typed, hidden }, env };
}
