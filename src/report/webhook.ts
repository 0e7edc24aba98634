import type { Change } from "../results/changes.ts";
import { clip, oneLine, plural } from "../text.ts";
import { sendHttp } from "../transport/http.ts";
import { proxyFor } from "../transport/proxy.ts";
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
  const body = JSON.stringify({ text: lines.join("\n"), mrkdwn: false, unfurl_links: false });
  const headers = { "content-type": "application/json" };
  try {
    const reply = await sendHttp({ url, proxy: proxyFor(url, env), headers, body, timeoutMs: 10_000 });
    if ("kind" in reply) return reply.errorCode || reply.kind;
    return reply.status < 300 ? undefined : `HTTP ${reply.status}`;
  } catch (error) {
    // A mistake in the proxy's variable.
    return (error as Error).message;
  }
}
