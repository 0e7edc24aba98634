export const icon =
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32"><path d="M24 9l8 4-8 4z" fill="#e2711d"/>' +
  '<path d="M0 20l7-3v-3a10 10 0 0 1 20 0v3c0 7-5 11-12 11S3 25 0 20z" fill="#f5c211"/>' +
  '<circle cx="20.5" cy="11.5" r="1.8" fill="#1c1c1a"/></svg>\n';

export const style = `:root {
  color-scheme: light dark;
  --page: #fdfdfb; --panel: #f4f4ef; --line: #deded6; --ink: #1c1c1a; --muted: #5e5e57; --link: #1750a8;
  --pass: #17693c; --pass-soft: #e4f2e8; --fail: #b42318; --fail-soft: #fcebe9;
  --warn: #f5c211; --warn-soft: #fdf5d7; --error: #6336b8; --error-soft: #eee8fa;
  --mono: ui-monospace, "JetBrains Mono", "Cascadia Mono", Menlo, Consolas, monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #151514; --panel: #20201e; --line: #383834; --ink: #ecece6; --muted: #a9a9a0; --link: #8ab8ff;
    --pass: #77d19c; --pass-soft: #192c20; --fail: #ff8e82; --fail-soft: #351c19;
    --warn-soft: #2f2910; --error: #c3a9f7; --error-soft: #2a2140;
  }
}

* { box-sizing: border-box; }
[hidden] { display: none !important; }
body {
  max-width: 54rem; margin: 0 auto; padding: 0 clamp(14px, 4vw, 32px);
  background: var(--page); color: var(--ink);
  font: 1rem/1.55 Inter, system-ui, sans-serif; overflow-wrap: break-word;
}
body.wide { max-width: 78rem; }
/* Layouts follow the room measured in text sizes, so large text gets the narrow one and no word has to break. */
main { container-type: inline-size; outline: 0; }
h1 { margin: 2.5rem 0 .75rem; font-size: min(clamp(1.6rem, 5vw, 2.25rem), 11vw); line-height: 1.15; letter-spacing: -.025em; }
h2 { margin: 2.5rem 0 .75rem; font-size: min(1.25rem, 10vw); line-height: 1.3; letter-spacing: -.012em; }
h3 { margin: 1.5rem 0 .4rem; font-size: 1rem; }
h1, h2, h3, b, strong { font-weight: 620; }
p { margin: .75rem 0; }
a { color: var(--link); text-decoration-thickness: 1px; text-underline-offset: .18em; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
small { display: block; color: var(--muted); font-size: .8125rem; font-weight: 400; letter-spacing: 0; }
time { white-space: nowrap; }
code, samp, pre { font-family: var(--mono); font-size: .875em; font-variant-ligatures: none; }
code { padding: .1em .3em; border-radius: 4px; background: var(--panel); }
samp, pre { display: block; white-space: pre-wrap; overflow-wrap: anywhere; font-size: .8125rem; }
pre { margin: .5rem 0; padding: .75rem 1rem; border-radius: 6px; background: var(--panel); }
pre code { padding: 0; font-size: inherit; }
.muted, .lead, .kicker, .id { color: var(--muted); }
.muted, .names, .sources { font-size: .875rem; }
.id { font-size: .8125rem; }
.lead { font-size: 1.125rem; }
:is(.lead, h2) + .muted { margin-top: -.4rem; }
.kicker { display: flex; flex-wrap: wrap; gap: .25rem .7rem; align-items: center; margin: 2.25rem 0 0; font-size: .875rem; }
.kicker + h1 { margin-top: .6rem; }
.notice, .trouble, .owner { padding: .55rem min(.9rem, 3vw); border-radius: 6px; background: var(--panel); }
.notice { margin: 1.25rem 0 0; background: var(--warn-soft); font-size: .875rem; }
.notice + .notice { margin-top: .5rem; }
.trouble { background: var(--error-soft); font-size: .9375rem; }
.anchor { color: inherit; text-decoration: none; }
.anchor:is(:hover, :focus-visible)::after { content: " #" / ""; color: var(--link); }
.title { color: inherit; font-weight: 580; text-decoration-color: var(--muted); text-decoration-style: dotted; }
.title:hover { color: var(--link); text-decoration: underline; }
:target { scroll-margin-top: 1.5rem; }
:is(tr, article, article div):target, :is(.ending, tr):has(span:target) { background: var(--warn-soft); box-shadow: 0 0 0 .5rem var(--warn-soft); }

header, footer, nav { display: flex; flex-wrap: wrap; gap: .25rem 1.25rem; align-items: center; font-size: .875rem; }
header { justify-content: space-between; padding: 1rem 0; border-bottom: 1px solid var(--line); }
header a { color: inherit; text-decoration: none; }
header a:hover { text-decoration: underline; }
.skip { position: absolute; top: -10rem; padding: .5rem 1rem; background: var(--page); }
.skip:focus { top: .5rem; z-index: 4; }
.brand { display: flex; gap: .45rem; align-items: center; font-size: 1.125rem; font-weight: 650; }
footer { margin-top: 4rem; padding: 1rem 0 2.5rem; border-top: 1px solid var(--line); color: var(--muted); }
footer span { margin-right: auto; }

.mark {
  display: inline-block; flex: none; width: 1.5em; height: 1.5em; border-radius: 4px; color: var(--muted);
  font-size: .8125rem; font-weight: 700; line-height: 1.5; text-align: center; text-decoration: none;
}
.pass { background: var(--pass-soft); color: var(--pass); }
.fail, .critical { background: var(--fail); color: var(--page); }
.warn { background: var(--warn); color: #1c1c1a; }
.error { background: var(--error-soft); color: var(--error); }
.inconclusive, .untestable, .skipped, .low { background: var(--panel); }
.inconclusive { color: var(--ink); }
.old, .unknown { outline: 1.5px dashed var(--muted); outline-offset: -1px; }
.old.pass, .aged .pass, .unknown { background: none; color: var(--muted); }
.high { background: var(--fail-soft); color: var(--fail); }
.medium { background: var(--warn-soft); color: var(--ink); }
.fixed, .clean { color: var(--pass); }
.regressed, .failing { color: var(--fail); }
.tag {
  display: inline-block; width: 5.2rem; padding: .15rem 0; border-radius: 4px;
  font-size: .6875rem; font-weight: 650; letter-spacing: .06em; text-align: center; text-transform: uppercase;
}
.verdict { font-size: .875rem; white-space: nowrap; }
.verdict .mark { margin-right: .15rem; }

.labelled, .hosts li { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: .25rem 1rem; align-items: baseline; }
.findings, .hosts { margin: 0; padding: 0; border-top: 1px solid var(--line); list-style: none; }
:is(.findings, .hosts) > li { padding: .6rem 0; border-bottom: 1px solid var(--line); }
.hosts li { grid-template-columns: 1.2rem minmax(0, 2fr) minmax(0, 6fr) minmax(0, 2fr); }
.hosts li > div > a { font-weight: 580; }
.advice { color: var(--ink); font-size: .875rem; }
.place { color: var(--muted); font-variant-numeric: tabular-nums; }

#filter { display: flex; flex-wrap: wrap; gap: .5rem 1rem; align-items: center; margin-bottom: .75rem; font-size: .875rem; }
#filter > :is(input, select) {
  max-width: 100%; height: 2.25rem; padding: 0 .6rem; border: 1px solid var(--line); border-radius: 6px;
  background: var(--page); color: inherit; font: inherit;
}
#filter output { color: var(--muted); }
.scroll { width: fit-content; max-width: 100%; overflow: auto; border: 1px solid var(--line); border-radius: 6px; }
.tall { max-height: 90vh; }
.matrix { border-spacing: 0; font-size: .8125rem; line-height: 1.25; }
.matrix :is(th, td) { padding: 2px; border-bottom: 1px solid var(--line); background: var(--page); font-weight: 400; }
.matrix th { position: sticky; }
.matrix th a { color: inherit; text-decoration: none; }
.matrix th a:hover { text-decoration: underline; }
.matrix thead th { top: 0; z-index: 2; padding: .6rem 2px; vertical-align: bottom; }
.matrix thead a { display: inline-block; min-width: 1.5rem; line-height: 1.5rem; white-space: nowrap; writing-mode: vertical-rl; rotate: 180deg; }
.matrix th:first-child { left: 0; z-index: 1; min-width: min(15rem, 42vw); padding: 4px 10px; border-right: 1px solid var(--line); text-align: left; }
.matrix thead th:first-child { z-index: 3; padding-bottom: .6rem; color: var(--muted); }
.matrix tbody th a, .matrix .failing { font-weight: 600; }
.matrix th small { font-size: .75rem; }
.matrix .id { overflow-wrap: anywhere; }
.matrix .mark { display: block; width: 1.5rem; height: 1.5rem; margin: auto; line-height: 1.5rem; }
.matrix .edge { padding-left: .75rem; }
.matrix tr > :last-child { padding-right: .6rem; }
.matrix tbody tr:last-child > * { border-bottom: 0; }
.matrix tbody tr:hover > * { background: var(--panel); }
.legend { display: flex; flex-wrap: wrap; gap: .4rem 1rem; padding: 0; color: var(--muted); font-size: .8125rem; }
.legend li { display: flex; gap: .35rem; }

.rows { width: 100%; border-collapse: collapse; font-size: .875rem; }
.rows :is(th, td) { padding: .55rem 1.25rem .55rem 0; border-bottom: 1px solid var(--line); text-align: left; vertical-align: baseline; }
.rows tr > :last-child { padding-right: 0; }
.rows thead th { color: var(--muted); font-size: .75rem; font-weight: 500; }
.rows tbody tr > :first-child { width: 12rem; min-width: 12rem; font-weight: 500; }
.rows tbody td:last-child { max-width: 30rem; }

dl { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: .2rem 1.25rem; margin: .75rem 0; font-size: .875rem; }
dd { margin: 0; }
.facts dt, .outcomes dd { color: var(--muted); }
:is(.manual :is(ol, ul), .sources) { padding-left: 1.4rem; }
:is(.manual, .sources) li { margin: .5rem 0; }
article { padding: 1rem 0; border-top: 1px solid var(--line); }
article h3 { min-width: 0; margin: 0; }
article p { margin: .35rem 0 .6rem; font-size: .9375rem; }
.heading, .standing, .downloads { display: flex; flex-wrap: wrap; gap: .25rem 1rem; }
.heading { justify-content: space-between; }
.downloads, summary, .standing a { line-height: 1.75rem; }
.standing { align-items: center; font-size: .875rem; }
.standing img { max-width: 100%; }
.remedy { display: grid; grid-template-columns: auto minmax(0, 1fr); gap: .6rem; align-items: baseline; }

details, .blocked { margin-top: .5rem; }
summary { color: var(--link); font-size: .875rem; cursor: pointer; }
.turns { margin: .4rem 0 .5rem; padding: 0; }
.turns li { display: grid; grid-template-columns: 5rem minmax(0, 1fr); align-items: baseline; margin: .3rem 0; }
.turns span { font-size: .8125rem; font-weight: 580; }
.turns samp { padding: .35rem .7rem; border-radius: 6px; background: var(--panel); }
.panels { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(17rem, 100%), 1fr)); gap: .5rem; }
.panel { padding: .5rem min(.8rem, 3vw) .6rem; border-radius: 6px; background: var(--panel); }
:is(details, article) > .panel { margin-top: .5rem; }
.contrast .panel:first-child, [data-sign="-"] { background: var(--pass-soft); }
.contrast .panel[data-status="fail"], [data-sign="+"] { background: var(--fail-soft); }
.contrast .panel[data-status="warn"] { background: var(--warn-soft); }
.pairs { display: grid; grid-template-columns: 1fr minmax(2.5rem, .6fr) 1fr; margin: 1rem 0; font-size: .9375rem; }
.pairs > small:nth-child(2) { grid-column: 3; }
.pairs ul { display: grid; grid-auto-rows: 1fr; margin: 0; padding: 0; }
.pairs li {
  display: flex; flex-wrap: wrap; gap: .15rem .5rem; align-items: center; justify-content: space-between;
  margin: .25rem 0; padding: .45rem .7rem; border: 1px solid var(--line); border-radius: 6px;
}
.pairs svg { width: 100%; height: 0; min-height: 100%; }
.pairs path { fill: none; stroke: var(--pass); stroke-width: 2; vector-effect: non-scaling-stroke; }
.pairs .crossed { stroke: var(--fail); }

@container (max-width: 44rem) {
  .pairs code { display: table; }
  .pairs li { display: block; }
  .labelled, .turns li, .outcomes { grid-template-columns: minmax(0, 1fr); }
  .hosts li { grid-template-columns: 1.2rem minmax(0, 1fr); column-gap: .4rem; }
  .hosts li > :is(.labelled, small) { grid-column: 2; }
  .rows thead { display: none; }
  .rows, .rows tbody { display: block; }
  .rows tbody tr { display: block; padding: .6rem 0; border-bottom: 1px solid var(--line); }
  .rows tbody tr > :is(th, td, :first-child) { display: block; width: auto; min-width: 0; padding: .1rem 0; border: 0; }
  .rows td[data-label]:not(:first-child, :nth-child(2):last-child)::before { content: attr(data-label) ": "; color: var(--muted); }
  .verdict { white-space: normal; }
  #filter > :is(input, select) { flex: 1 1 9rem; min-width: 0; font-size: 1rem; }
}
@container (max-width: 18rem) {
  dl { grid-template-columns: minmax(0, 1fr); }
  /* The picture has no room, and Expected and Actual say the same. */
  .pairs { display: none; }
  .matrix th:first-child { position: static; }
  .matrix .id { overflow-wrap: normal; }
}
`;
