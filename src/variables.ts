const reference = /\$\{(\w+)(?::-([^}]*))?\}/g;

/** Replaces each `${NAME}` and `${NAME:-default}`. */
export function expand(template: string, value: (name: string, fallback: string | undefined) => string): string {
  return template.replace(reference, (_, name: string, fallback: string | undefined) => value(name, fallback));
}

export const variablesIn = (template: string): string[] =>
  [...template.matchAll(reference)].flatMap(([, name]) => name ?? []);

/** The name of a variable that is written as a shell would take it, such as `Bearer $KEY`, and so is not expanded. */
export const bareVariableIn = (template: string): string | undefined =>
  /(?<=^|[\s/=])\$(?:env:)?([A-Z][A-Z\d]*(?:_[A-Z\d]+)+|[A-Z]{2,})(?=$|[\s/&:])/.exec(template)?.[1];

export function splitOutsideVariables(template: string, separator: string): string[] {
  const hidden = template.replace(reference, (whole) => "$".repeat(whole.length));
  let end = -1;
  return hidden.split(separator).map(({ length }) => {
    const start = end + 1;
    end = start + length;
    return template.slice(start, end);
  });
}

/** CI systems hand an unset secret over as an empty one, and a pasted key often ends in a newline. */
export function readVariable(env: NodeJS.ProcessEnv, name: string): string | undefined {
  return env[name]?.trim() || (name === "AWS_REGION" ? readVariable(env, "AWS_DEFAULT_REGION") : undefined);
}

/** A template as one shell word, in which the variables are read by the shell and all else is literal. */
export function shellWord(template: string): string {
  const pieces = template.split(/(\$\{\w+(?::-[\w.:/-]*)?\})/);
  if (pieces.length === 1) return shellLiteral(template);
  const escaped = pieces.map((piece, at) =>
    at % 2 ? piece : piece.replace(/[$`"\\]/g, "\\$&").replaceAll("!", `"'!'"`),
  );
  return `"${escaped.join("")}"`;
}

export const shellLiteral = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;
