// The site reads without these. One adds the matrix's filter, and the other completes the badge's snippet.

export const filterScript = `const filter = document.getElementById("filter");
const table = document.querySelector(".matrix");
const controls = [...filter.querySelectorAll("[name]")];
const [target, group, problems, fails] = controls;
const rows = [...table.tBodies[0].rows];
const columns = [...table.rows[0].cells];
const namesOf = (row) => JSON.parse(row.dataset.names.toLowerCase());
const allNames = new Set(rows.flatMap(namesOf));

// A word that is a whole name means that name, so gpt-4o leaves out gpt-4o-mini.
function isNamed(row) {
  const typed = target.value.trim().toLowerCase();
  const words = allNames.has(typed) ? [typed] : typed.split(/\\s+/);
  return words.every((word) => namesOf(row).some((name) => (allNames.has(word) ? name === word : name.includes(word))));
}

function apply() {
  const sought = fails.checked ? ".fail" : problems.checked ? ".fail, .warn" : "";
  const counts = (row, at) =>
    at > 0 && (!group.value || columns[at].dataset.group === group.value) && (!sought || row.cells[at].querySelector(sought));
  for (const row of rows) row.hidden = !isNamed(row) || !columns.some((_, at) => counts(row, at));
  const shown = rows.filter((row) => !row.hidden);
  const hidden = columns.map((_, at) => at > 0 && !shown.some((row) => counts(row, at)));
  for (const row of table.rows) hidden.forEach((hide, at) => (row.cells[at].hidden = hide));
  filter.querySelector("output").value = shown.length + " of " + rows.length + " shown";
}

function restore() {
  const query = new URLSearchParams(location.search);
  for (const control of controls) {
    if (control.type === "checkbox") control.checked = query.has(control.name);
    else control.value = query.get(control.name) ?? "";
  }
  apply();
}

filter.addEventListener("input", () => {
  const set = controls.filter((control) => (control.type === "checkbox" ? control.checked : control.value));
  const address = new URL("#matrix", location.href);
  address.search = new URLSearchParams(set.map(({ name, value }) => [name, value]));
  apply();
  history.replaceState(null, "", address);
});
filter.hidden = false;
addEventListener("pageshow", restore);
`;

/** Stands for the site's address where the config gives none. */
export const unknownSite = "SITE_URL/";

export const addressScript = `const snippet = document.querySelector(".snippet");
snippet.textContent = snippet.textContent.replaceAll("${unknownSite}", () => new URL("..", location.href).href);
`;
