// What can be told from a text alone, with no config at hand.

export const redacted = "[redacted]";

const uuid = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}/i;

/** Whether a text has a part that was generated, and is not words, a name or a version. */
export function isTokenLike(text: string, shortest = 12): boolean {
  return uuid.test(text) || (text.match(/[a-z\d]+/gi) ?? []).some((run) => run.length >= shortest && isRandom(run));
}

/** Names such as `Llama3Instruct70B` have long runs of small letters, and random text seldom does. */
function isRandom(run: string): boolean {
  if (run.length >= 20 && /\d/.test(run)) return true;
  const pieces = run.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
  return run.length / pieces.length < (/\d/.test(run) ? 3.4 : 2.8);
}

/** A word that can be said, or a short number. */
export const isWord = (text: string): boolean =>
  /^(?:[A-Z]?[a-z]{1,13}|[A-Z]{1,8}|\d{1,5})$/.test(text) && !/[^aeiouy\d]{6}/i.test(text);

/** Such as `meta-llama`, `us-east-1` or `team2`. */
export const isPlainName = (text: string): boolean =>
  text.split(/[-_. /]/).every((part) => part === "" || isWord(part.replace(/(?<=[a-z])\d{1,2}$|(?<=^\d+)[bo]$/i, "")));

const credentialWords =
  /key(?!word)|token(?!s|iz)|auth(?!or(?!i[sz]))|secret|pass(?:w|phrase|code|\b)|pwd|cookie|credential|\bcreds?\b|bearer|jwt|\bsig\b/i;

export const namesCredential = (name: string): boolean =>
  credentialWords.test(name.replace(/_|(?<=[a-z])(?=[A-Z])/g, " "));

const vendorKeys =
  /(?<=^|[^\w+/-]|\\[nrt])(?:(?:[cr]?sk|pk|gsk|xai|hf|fw|vck|tgp|nvapi|pplx|gh[opsu]|github_pat|glpat|xox[abp])[-_](?=[\w-]{0,80}[\dA-Z])[\w-]{12,}|AIza[\w-]{30,}|A[KS]IA[A-Z\d]{16}\b|ABSK[\w+/=]{30,}|ya29\.[\w.-]{20,}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)/g;
/** OpenAI and DeepSeek show the two ends of a refused key. */
const starredKeys = /(?<![\w*-])[\w-]{2,40}\*{4,}[\w-]{2,12}|(?<![\w*])\*{4,}[\w-]{4}\b/g;
const urlUsers = /(?<=:\\{0,4}\/\\{0,4}\/)[^\s/\\"'?#]{1,500}(?=@)/g;
const afterScheme = /(?<=\b(?:Bearer|bearer|Basic)(?: |%20))(?![A-Z]?[a-z]+\b(?![-\d]))[\w.~+/=-]{6,}/g;

/** What is certainly a credential. No id or signature matches, so these suit replies. */
export const credentialForms = [urlUsers, afterScheme, vendorKeys, starredKeys];

export const maskCredentials = (text: string): string =>
  credentialForms.reduce((rest, form) => rest.replace(form, redacted), text);

const queryValues = /(?<=[?&;]|\\u0026)([\w.%-]{1,60})=([^\s&#"'`<>\\),]+)/g;
const labelledValues =
  /(?<![\w-])([\w-]{2,60})((?: provided| is)?\\{0,8}["'`]? ?[:=] ?\[?\\{0,8}["'`]?)(?=((?!Bearer |Basic )[^\s"'`\\,;&<>()[\]{}]{4,300}))/g;
const words = /[\w+=-]{12,}/g;
const wireId = /^(?:call|toolu|tooluse|srvtoolu|fc|rs|msg|req|resp|chatcmpl|gen|function-call)[-_]/;

export const isHarmlessParameter = (name: string): boolean => /^(api[-_]?version|version|alt|beta|region)$/i.test(name);

/** Masks all that may be a key in prose or a log. Words, paths, model names and the ids of calls stay. */
export function maskKeys(text: string): string {
  const withoutQueries = maskCredentials(text).replace(queryValues, (whole, name: string) =>
    isHarmlessParameter(name) ? whole : `${name}=${redacted}`,
  );
  return maskLabelled(withoutQueries).replace(words, (word) => {
    const [, name = "", value = ""] = /^([\w-]+=(?!=|$))?(.*)/.exec(word) ?? [];
    return isTokenLike(value) && !wireId.test(value) ? name + redacted : word;
  });
}

/** As in `api_key=…` or `"x-auth": "…"`. In "Invalid key: check it" what follows the colon is only a word. */
function maskLabelled(text: string): string {
  let masked = "";
  let copied = 0;
  for (const { 0: label, 1: name = "", 2: joint = "", 3: value = "", index } of text.matchAll(labelledValues)) {
    const isProse = joint.endsWith(": ") && /^[A-Z]?[a-z]+[.:]?$/.test(value);
    if (index < copied || isProse || !namesCredential(name) || /Error|Exception/.test(name)) continue;
    masked += text.slice(copied, index) + label + redacted;
    copied = index + label.length + value.length;
  }
  return masked + text.slice(copied);
}
