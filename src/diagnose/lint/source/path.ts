/** Extend one with `concat`: a spread reserves spare room, which adds up over a long history. */
export type Path = readonly (string | number)[];

export function pathText(path: Path): string {
  let text = "";
  for (const step of path) text += typeof step === "number" ? `[${step}]` : text ? `.${step}` : step;
  return text;
}
