"use strict";
const table = document.getElementById("students"), body = table.tBodies[0];
const search = document.getElementById("search"), count = document.getElementById("count");
const rows = [...body.rows].map((element) => {
  const cells = [...element.cells].map((cell) => cell.textContent);
  return { element, cells, text: fold(cells.join(" ")) };
});

function fold(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

function render() {
  const words = fold(search.value).split(/\s+/);
  const shown = rows.filter((row) => words.every((word) => row.text.includes(word)));
  body.replaceChildren();
  for (const row of shown) body.append(row.element);
  count.textContent = `${shown.length} of ${rows.length}`;
}

const headings = [...table.tHead.rows[0].cells];
const byText = new Intl.Collator(undefined, { numeric: true }).compare;
const byNumber = (a, b) => (a === "" ? -1 : +a) - (b === "" ? -1 : +b);
headings.forEach((heading, column) => {
  heading.firstChild.onclick = () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    const compare = heading.className === "number" ? byNumber : byText;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    rows.sort((a, b) => sign * compare(a.cells[column], b.cells[column]));
    render();
  };
});
search.oninput = render;
count.textContent = `${rows.length} of ${rows.length}`;
