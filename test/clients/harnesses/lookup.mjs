export const { CANARY_URL: url, CANARY_MODEL: model, CANARY_PROMPT: prompt } = process.env;
export const [adapter] = process.argv.slice(2);
export const streams = process.argv.includes("--stream");

export const description = "Returns the value of a key.";
export const lookup = async ({ key }) => (await fetch(`${url}/lookup?${new URLSearchParams({ key })}`)).text();
