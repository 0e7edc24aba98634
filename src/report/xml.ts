import { h, type VNode } from "preact";
import { renderToString } from "preact-render-to-string";
import { printable } from "./wording.ts";

type Child = VNode | string | false | undefined;

/** An element of a vocabulary that JSX has no types for. Attributes and text are escaped when it is rendered. */
export function element(name: string, attributes: Record<string, string | number>, ...children: (Child | Child[])[]) {
  return h(name, attributes, children) as VNode;
}

/** HTML or XML. The renderer leaves `>` alone, which XML forbids in one sequence. */
export const markup = (node: VNode): string => printable(renderToString(node)).replaceAll("]]>", "]]&gt;");

export const xmlDeclaration = '<?xml version="1.0" encoding="utf-8"?>\n';
