/** A page of the manual as HTML, by way of scripts/manual-pages.js. */
declare module "*.md" {
  const html: string;
  export default html;
}
