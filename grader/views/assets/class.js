"use strict";
const table = document.getElementById("students"), body = table.tBodies[0];
const search = document.getElementById("search"), count = document.getElementById("count");
const headings = [...table.tHead.rows[0].cells];
// Letters that have no accent to take off, as they are typed on a plain keyboard.
const PLAIN = {
  "\u00f8": "o", "\u0142": "l", "\u0111": "d", "\u00f0": "d", "\u00fe": "th", "\u00df": "ss",
  "\u00e6": "ae", "\u0153": "oe", "\u0131": "i", "\u0127": "h", "\u0167": "t", "\u014b": "n", "\u0259": "e",
};
const fold = (text) => text.toLowerCase().replace(/['`\u00b4\u2018\u2019\u02bb-\u02bf]/g, "")
  .normalize("NFKD").replace(/\p{M}/gu, "").replace(/\p{Pd}/gu, "-").replace(/./gu, (c) => PLAIN[c] ?? c);
const rows = [...body.rows].map((element) => {
  const cells = [...element.cells].map((cell) => cell.dataset.value ?? cell.textContent);
  return { element, cells, text: fold([...element.cells].map((cell) => cell.textContent).join(" ")) };
});
const byText = new Intl.Collator(undefined, { numeric: true }).compare;
const byNumber = (a, b) => (a === "" ? -1 : +a) - (b === "" ? -1 : +b);
// It is kept in the browser's history, so that Back and Reload find the page as it was left.
const state = history.state ?? { search: "", column: -1, sign: 1 };

function render() {
  const { column, sign } = state, words = fold(state.search).split(/[\s,]+/);
  const shown = rows.filter((row) => words.every((word) => row.text.includes(word)));
  for (const heading of headings) heading.removeAttribute("aria-sort");
  if (headings[column]) {
    const compare = headings[column].className === "number" ? byNumber : byText;
    headings[column].setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    shown.sort((a, b) => sign * compare(a.cells[column], b.cells[column]));
  }
  body.replaceChildren();
  for (const row of shown) body.append(row.element);
  count.textContent = `${shown.length} of ${rows.length}`;
}

function change(changes) {
  history.replaceState(Object.assign(state, changes), "");
  render();
}

headings.forEach((heading, column) => {
  heading.firstChild.onclick = () => change({ column, sign: column === state.column ? -state.sign : 1 });
});
const groups = [...document.querySelectorAll("details")];
groups.forEach((group, at) => {
  group.open = state.open?.[at] ?? group.open;
  group.ontoggle = () => history.replaceState(Object.assign(state, { open: groups.map((one) => one.open) }), "");
});
search.oninput = () => change({ search: search.value });
search.value = state.search;
render();
