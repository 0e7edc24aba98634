// Lets the site import a page of the manual as HTML, so that the two cannot differ. Both the build and the tests use it.
import { Marked, Renderer } from "marked";

/** What follows this line is for the manual's readers alone. */
const end = "<!-- The site's page ends here. -->";

const renderer = {
  heading({ tokens, depth, text }) {
    const id = text.toLowerCase().replace(/\W+/g, "-");
    return `<h${depth} id="${id}"><a class="anchor" href="#${id}">${this.parser.parseInline(tokens)}</a></h${depth}>`;
  },
  // The other pages of the manual are not on the site.
  link(token) {
    return /^(https:|#)/.test(token.href) ? false : this.parser.parseInline(token.tokens);
  },
  // A narrow screen stacks the cells, so each carries its column's name.
  table(token) {
    let cells = 0;
    const label = () => `<td data-label="${token.header[cells++ % token.header.length].text}">`;
    return Renderer.prototype.table
      .call(this, token)
      .replace("<table>", '<table class="rows">')
      .replace(/<td>/g, label);
  },
};

export const manualPages = {
  name: "manual-pages",
  transform(source, path) {
    if (!path.endsWith(".md")) return undefined;
    const html = new Marked({ renderer }).parse(source.split(end)[0]);
    return { code: `export default ${JSON.stringify(html)};`, moduleType: "js" };
  },
};
