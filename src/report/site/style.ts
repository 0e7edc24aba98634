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
  max-width: 54rem; margin: 0 auto; padding: 0 clamp(1rem, 4vw, 2rem);
  background: var(--page); color: var(--ink);
  font: 1rem/1.55 Inter, system-ui, sans-serif; overflow-wrap: anywhere;
}
body.wide { max-width: 78rem; }
h1 { margin: 2.5rem 0 .75rem; font-size: clamp(1.6rem, 5vw, 2.25rem); line-height: 1.15; letter-spacing: -.025em; }
h2 { margin: 2.5rem 0 .75rem; font-size: 1.25rem; line-height: 1.3; letter-spacing: -.012em; }
h3 { margin: 0; font-size: 1rem; }
h1, h2, h3, b, strong { font-weight: 620; }
h2 small { display: inline; margin-left: .4rem; }
p { margin: .75rem 0; }
a { color: var(--link); text-decoration-thickness: 1px; text-underline-offset: .18em; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
small { display: block; color: var(--muted); font-size: .8125rem; font-weight: 400; letter-spacing: 0; }
time { white-space: nowrap; }
code, samp, pre { font-family: var(--mono); font-size: .875em; font-variant-ligatures: none; }
code { padding: .1em .3em; border-radius: 4px; background: var(--panel); }
samp, pre { display: block; white-space: pre-wrap; font-size: .8125rem; }
pre { padding: .75rem 1rem; border-radius: 6px; background: var(--panel); }
.muted, .lead, .kicker { color: var(--muted); }
.lead { font-size: 1.125rem; }
.lead + .muted { margin-top: -.4rem; font-size: .875rem; }
.kicker { display: flex; gap: .7rem; align-items: center; margin: 2.25rem 0 0; font-size: .875rem; }
.kicker + h1 { margin-top: .6rem; }
.notice { margin: 1.25rem 0 0; padding: .55rem .9rem; border-radius: 6px; background: var(--warn-soft); font-size: .875rem; }

header, footer, nav { display: flex; flex-wrap: wrap; gap: .25rem 1.25rem; align-items: center; font-size: .875rem; }
header { justify-content: space-between; padding: 1rem 0; border-bottom: 1px solid var(--line); }
header a { color: inherit; text-decoration: none; }
header a:hover { text-decoration: underline; }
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
.stale { outline: 1.5px dashed var(--muted); outline-offset: 0; }
.high { background: var(--fail-soft); color: var(--fail); }
.medium { background: var(--warn-soft); color: var(--ink); }
.severity {
  display: inline-block; width: 4.9rem; padding: .15rem 0; border-radius: 4px;
  font-size: .6875rem; font-weight: 650; letter-spacing: .06em; text-align: center; text-transform: uppercase;
}
.verdict { font-size: .875rem; white-space: nowrap; }
.verdict .mark { margin-right: .15rem; }

.findings { margin: 0; padding: 0; border-top: 1px solid var(--line); list-style: none; }
.findings li {
  display: grid; grid-template-columns: auto 1fr auto; gap: .25rem 1rem; align-items: baseline;
  padding: .7rem 0; border-bottom: 1px solid var(--line);
}
.findings a { color: inherit; font-weight: 580; text-decoration-color: var(--line); }
.findings a:hover { color: var(--link); text-decoration-color: currentColor; }

#filter { display: flex; flex-wrap: wrap; gap: .5rem 1rem; align-items: center; margin-bottom: .75rem; font-size: .875rem; }
#filter > :is(input, select) {
  height: 2.25rem; padding: 0 .6rem; border: 1px solid var(--line); border-radius: 6px;
  background: var(--page); color: inherit; font: inherit;
}
#filter output { color: var(--muted); }
.scroll { width: fit-content; max-width: 100%; max-height: 90vh; overflow: auto; border: 1px solid var(--line); border-radius: 6px; }
.matrix { border-spacing: 0; font-size: .8125rem; line-height: 16px; }
.matrix :is(th, td) { padding: 2px; border-bottom: 1px solid var(--line); background: var(--page); font-weight: 400; }
.matrix th { position: sticky; }
.matrix th a { color: inherit; text-decoration: none; }
.matrix th a:hover { text-decoration: underline; }
.matrix thead th { top: 0; z-index: 2; padding: .6rem 2px; vertical-align: bottom; }
.matrix thead a { display: inline-block; min-width: 24px; line-height: 24px; white-space: nowrap; writing-mode: vertical-rl; rotate: 180deg; }
.matrix th:first-child { left: 0; z-index: 1; min-width: min(15rem, 36vw); padding: 4px .75rem; border-right: 1px solid var(--line); text-align: left; }
.matrix thead th:first-child { z-index: 3; padding-bottom: .6rem; color: var(--muted); }
.matrix tbody th a { font-weight: 600; }
.matrix th small { font-size: .75rem; }
.matrix .mark { display: block; width: 24px; height: 24px; margin: auto; line-height: 24px; }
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
:is(tr, article):target { background: var(--warn-soft); box-shadow: 0 0 0 .5rem var(--warn-soft); scroll-margin-top: 3rem; }

dl { display: grid; grid-template-columns: auto 1fr; gap: .2rem 1.25rem; margin: .75rem 0; font-size: .875rem; }
dt { white-space: nowrap; }
dd { margin: 0; }
.facts dt, .outcomes dd { color: var(--muted); }
.steps { padding-left: 1.4rem; }
.steps li { margin: .5rem 0; }
article { padding: 1rem 0; border-top: 1px solid var(--line); }
article p { margin: .35rem 0 .6rem; font-size: .9375rem; }
article .replies { margin-bottom: .5rem; }
.heading { display: flex; flex-wrap: wrap; gap: .25rem 1rem; justify-content: space-between; }
.downloads { display: flex; gap: 1rem; line-height: 24px; }
.standing { display: flex; gap: 1rem; font-size: .875rem; }
.standing img { display: block; }
.remedy { display: flex; gap: .6rem; align-items: baseline; }

figure { margin: 1.25rem 0; padding: 1rem 1.25rem 1.25rem; border: 1px solid var(--line); border-radius: 8px; }
figcaption { color: var(--muted); font-size: .8125rem; }
.turns { margin: .6rem 0 .75rem; padding: 0; }
.turns li { display: grid; grid-template-columns: 5rem 1fr; align-items: baseline; margin: .3rem 0; }
.turns span { font-size: .8125rem; font-weight: 580; }
.turns samp { padding: .35rem .7rem; border-radius: 6px; background: var(--panel); }
.replies { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(17rem, 100%), 1fr)); gap: .5rem; }
.reply { padding: .5rem .8rem .6rem; border-radius: 6px; background: var(--panel); }
.reply[data-status="fail"] { background: var(--fail-soft); }
.reply[data-status="warn"] { background: var(--warn-soft); }
.pairs { display: grid; grid-template-columns: 1fr minmax(2.5rem, .6fr) 1fr; margin-top: 1.1rem; font-size: .9375rem; }
.pairs > small:nth-child(2) { grid-column: 3; }
.pairs ul { display: grid; grid-auto-rows: 1fr; margin: 0; padding: 0; }
.pairs li {
  display: flex; flex-wrap: wrap; gap: .15rem .5rem; align-items: center; justify-content: space-between;
  margin: .25rem 0; padding: .45rem .7rem; border: 1px solid var(--line); border-radius: 6px;
}
.pairs svg { width: 100%; height: 0; min-height: 100%; }
.pairs path { fill: none; stroke: var(--pass); stroke-width: 2; vector-effect: non-scaling-stroke; }
.pairs .crossed { stroke: var(--fail); }

@media (min-width: 78rem) {
  .scroll { max-width: none; max-height: none; overflow: visible; border-radius: 0; }
}
@media (max-width: 40rem) {
  .pairs code { display: table; }
  .pairs li { display: block; }
  .findings li, .turns li, .outcomes { grid-template-columns: 1fr; }
  .findings li > small, .rows thead { display: none; }
  .rows tbody tr { display: block; padding: .6rem 0; border-bottom: 1px solid var(--line); }
  .rows tbody tr > :is(th, td) { display: block; width: auto; padding: .1rem 0; border: 0; }
  #filter > select { flex: none; }
  .verdict { white-space: normal; }
  figure { padding: .75rem; }
  #filter > :is(input, select) { flex: 1 1 40%; min-width: 0; font-size: 1rem; }
}
`;
