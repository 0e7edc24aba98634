import { request } from "undici";
import type { Change } from "../results/changes.ts";
import { clip, oneLine, plural } from "../text.ts";
import { dispatcherFor } from "../transport/proxy.ts";
import type { Provenance } from "./model.ts";
import { changeText, labelled } from "./wording.ts";

const shown = 20;

/** Slack's own escapes, and a joiner after `@` for the compatible services that expand a bare `@everyone`. */
const slackText = (text: string) =>
  clip(oneLine(text), 300)
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll("@", "@\u2060");

/** Posts one Slack-compatible message. Returns why that failed, in words that never hold the secret URL. */
export async function postChanges(
  changes: Change[],
  source: Provenance,
  url: string,
  env: NodeJS.ProcessEnv,
): Promise<string | undefined> {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) return "it is not an http or https URL";
  const lines = [
    `${labelled("canary", source)}: ${plural(changes.length, "change")}`,
    ...changes.slice(0, shown).map((change) => `• ${slackText(changeText(change))}`),
    ...(changes.length > shown ? [`…and ${changes.length - shown} more`] : []),
  ];
  try {
    const { statusCode, body } = await request(url, {
      dispatcher: dispatcherFor(url, env),
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ text: lines.join("\n"), mrkdwn: false, unfurl_links: false }),
      signal: AbortSignal.timeout(10_000),
    });
    await body.dump();
    return statusCode < 300 ? undefined : `HTTP ${statusCode}`;
  } catch (error) {
    const { code, name } = error as NodeJS.ErrnoException;
    return typeof code === "string" ? code : name;
  }
}
