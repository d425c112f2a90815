// Sorts and filters the tables. The page also works without scripts, so the controls are added here.
"use strict";

// A browser takes seconds to lay out thousands of rows, so only this many show until asked for.
const FIRST_ROWS = 200;
const collator = new Intl.Collator("en", { numeric: true });

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

// Cells without a number go last in either direction.
function sorted(rows, column, isNumber, direction) {
  const keyed = rows.map((row) => {
    const text = row.cells[column].textContent;
    return { row, text, number: parseFloat(text.replace(/,|^over |^[★☆] /g, "")) };
  });
  const compare = isNumber
    ? (a, b) => isNaN(a.number) - isNaN(b.number) || direction * (a.number - b.number) || 0
    : (a, b) => direction * collator.compare(a.text, b.text);
  return keyed.sort(compare).map(({ row }) => row);
}

function addSorting(view, titles) {
  titles.forEach((title, column) => {
    const button = element("button", { textContent: title.firstChild?.textContent });
    title.replaceChildren(button, ...title.querySelectorAll("small"));
    button.onclick = () => {
      const ascends = title.getAttribute("aria-sort") !== "ascending";
      titles.forEach((other) => other.removeAttribute("aria-sort"));
      title.setAttribute("aria-sort", ascends ? "ascending" : "descending");
      view.rows = sorted(view.rows, column, title.className === "number", ascends ? 1 : -1);
      show(view);
    };
  });
}

function addFilter(view, control, label, test) {
  control.setAttribute("aria-label", label);
  control.oninput = () => show(view);
  view.tests.push(test);
  view.count.before(control);
}

function addSearch(view) {
  const input = element("input", { type: "search", placeholder: "Filter by name" });
  addFilter(view, input, input.placeholder, (row) => {
    const name = row.cells[0].textContent.toLowerCase();
    return input.value.toLowerCase().split(" ").every((word) => name.includes(word));
  });
}

function addChoice(view, titles, label) {
  const column = titles.findIndex((title) => title.textContent === label);
  const wordOf = (row) => row.cells[column].textContent;
  const select = element("select");
  select.append(new Option(`Any ${label}`, ""));
  for (const word of new Set(view.rows.map(wordOf))) select.append(new Option(word));
  addFilter(view, select, label, (row) => !select.value || wordOf(row) === select.value);
}

function show(view) {
  const matching = view.rows.filter((row) => view.tests.every((test) => test(row)));
  const shown = document.createDocumentFragment();
  view.body.replaceChildren();
  for (const row of matching.slice(0, view.maxRows)) shown.append(row);
  view.body.append(shown);
  const isCut = matching.length > view.maxRows;
  const [some, all] = [matching, view.rows].map((rows) => rows.length.toLocaleString("en"));
  view.count.value = `${some} of ${all} rows` + (isCut ? `, the first ${view.maxRows} shown` : "");
  view.more.hidden = !isCut;
}

function enhance(table) {
  const titles = [...table.tHead.rows[0].cells];
  const view = {
    body: table.tBodies[0],
    rows: [...table.tBodies[0].rows],
    maxRows: FIRST_ROWS,
    tests: [],
    count: element("output"),
    more: element("button", { textContent: "Show all" }),
  };
  view.more.onclick = () => {
    view.maxRows = Infinity;
    show(view);
  };
  addSorting(view, titles);
  const isMain = table.closest("#quantities");
  if (!isMain && view.rows.length <= FIRST_ROWS) return;
  const controls = element("div", { className: "controls" });
  controls.append(view.count, view.more);
  table.parentNode.before(controls);
  addSearch(view);
  if (isMain) for (const label of ["outcome", "class"]) addChoice(view, titles, label);
  show(view);
}

document.documentElement.className = "loading";
addEventListener("DOMContentLoaded", () => {
  document.documentElement.className = "";
  document.querySelectorAll("table").forEach(enhance);
});
