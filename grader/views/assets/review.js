// The server draws the page; this sends it what the reviewer does, in order, and shows its answer.
const editor = $("editor"), form = editor.firstElementChild, fields = form.elements;
const view = () => $("view").dataset;
const lines = () => [...document.querySelectorAll("[data-file] > .line")];
const remarks = () => [...document.querySelectorAll(".remark > button")];
const newBatch = () => [...crypto.getRandomValues(new Uint32Array(2))].map((n) => n.toString(16)).join("");
let cursor = -1, asked = null, offers = [], offer = -1, busy = false, warned = false;
const typedAhead = [];  // keys that came while the server was answering: they are for its answer

function say(text, failed = false) {
  $("said").textContent = text;
  $("said").className = failed ? "failed" : "";
}

function display(html, remember) {
  const page = new DOMParser().parseFromString(html, "text/html"), fresh = page.getElementById("view");
  const same = fresh.dataset.student === view().student && fresh.dataset.hash === view().hash;
  const earlier = new Set(remarks().map(({ dataset }) => dataset.mark));
  if (same && $("code")) {  // the replay and the scrolling stay as they are
    for (const part of ["nav", "#code", "#marks"])
      document.querySelector(part).replaceChildren(...fresh.querySelector(part).childNodes);
    Object.assign(view(), fresh.dataset);
    lines()[cursor]?.classList.add("here");
    remarks().find(({ dataset }) => !earlier.has(dataset.mark))?.parentNode.scrollIntoView({ block: "nearest" });
  } else {
    $("view").replaceWith(fresh);
    begin();
  }
  document.title = page.title;
  const address = `?${new URLSearchParams({ queue: view().queue, student: view().student })}`;
  history[remember && !same ? "pushState" : "replaceState"](null, "", address);
  say(view().said);
}

function begin() {
  cursor = -1;
  startReplay();
  move(lines().findIndex((line) => line.matches(".suspect")), "center");
}

// Resolves to why it failed, or to "".
async function request(address, body) {
  busy = true;
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(address, body && { method: "POST", headers, body: JSON.stringify(body) });
    const text = await response.text();
    if (!response.ok) return text.startsWith("<") ? `The server failed (${response.status}).` : text;
    display(text, true);
    return "";
  } catch {
    return "The server does not answer. Is `maze-grader review` still running?";
  } finally {
    busy = false;
  }
}

function carryOn(failure, lead) {
  if (failure) {
    typedAhead.length = 0;
    say(`${lead} ${failure}`, true);
  }
  while (typedAhead.length && !busy) press(typedAhead.shift(), true);
}

async function goTo(wanted) {
  const { queue, student } = view();
  carryOn(await request(`./?${new URLSearchParams({ queue, student, ...wanted })}`), "Not moved.");
}

async function save(action) {
  const failure = await request("marks", { ...view(), batch: newBatch(), ...action });
  if (editor.open && failure) $("failure").textContent = `Not saved. ${failure} Your text is still here.`;
  else editor.close();
  carryOn(failure, "Not saved.");
}

function move(wanted, block = "nearest") {
  const all = lines();
  if (!all[wanted]) return;
  all[cursor]?.classList.remove("here");
  all[cursor = wanted].classList.add("here");
  all[cursor].scrollIntoView({ block });
}

function ask(action, title, more = {}, whom = "") {
  asked = { action, batch: newBatch(), ...more };
  form.reset();
  warned = false;
  $("whom").textContent = whom;
  $("whom").hidden = !whom;
  $("asking").textContent = title;
  $("noun").textContent = action === "score" ? "Reason (the student sees it)" : "Comment";
  $("failure").textContent = "";
  $("scoring").hidden = action !== "score";
  const items = [...document.querySelectorAll(".item")].map(({ dataset }) => dataset);
  fields.target.replaceChildren(
    ...items.map(({ item, most }) => new Option(`${item} (of ${most})`, item)), new Option("the final score", ""));
  fields.target.value = items.find((item) => "usual" in item)?.item ?? "";
  listOffers();
  editor.showModal();
  (action === "score" ? fields.score : fields.text).focus();
}

// Typed text is thrown away only at the second asking.
function cancel() {
  if (warned || !(fields.text.value.trim() || fields.score.value)) return editor.close();
  warned = true;
  $("failure").textContent = "This is not saved. Press Esc again to discard it.";
}

function askAtCursor() {
  const line = lines()[cursor];
  if (!line) return say("Choose a line first, with j and k.");
  const place = { file: line.parentNode.dataset.file, line: line.dataset.line };
  ask("comment", `Line ${place.line}: ${line.textContent.trim().slice(0, 60)}`, place);
}

function listOffers() {
  const words = fields.text.value.toLowerCase().split(/\s+/), earlier = JSON.parse($("offered").textContent);
  offers = earlier.filter((text) => words.every((word) => text.toLowerCase().includes(word))).slice(0, 6);
  offer = -1;
  $("offers").replaceChildren(...offers.map((text, at) => Object.assign(document.createElement("li"), {
    textContent: text, role: "option", onclick: () => { pick(at); fields.text.focus(); },
  })));
}

function pick(at) {
  fields.text.value = offers[offer = (at + offers.length) % offers.length];
  [...$("offers").children].forEach((entry, other) => entry.setAttribute("aria-selected", other === offer));
}

function activate({ dataset }) {
  if (dataset.step) goTo({ step: dataset.step });
  else if (dataset.action) save({ ...dataset });
  else if (dataset.ask === "everyone") ask("everyone", `To all ${dataset.count} in the class with this mistake`, {}, dataset.whom);
  else ask(dataset.ask, dataset.ask === "score" ? "Set a score" : "On the whole work");
}

// Each returns whether the key was used. One that was typed ahead has no default action left.
function press(key, ahead) {
  return editor.open ? pressInEditor(key, ahead) : pressOnPage(key);
}

function pressInEditor(key, ahead) {
  const field = document.activeElement, inText = field === fields.text;
  if (key === "Escape") cancel();
  else if (field.tagName === "BUTTON") return false;
  else if (key === "Enter" && inText) form.requestSubmit();
  else if (key === "Enter" || (ahead && key === "Tab")) (field === fields.target ? fields.score : fields.text).focus();
  else if (key === "ArrowDown" && inText && offers.length) pick(offer + 1);
  else if (key === "ArrowUp" && inText && offer >= 0) pick(offer - 1);
  else if (ahead && field !== fields.target && (key === "Backspace" || [...key].length === 1)) {
    field.value = key === "Backspace" ? field.value.slice(0, -1) : field.value + key;
    listOffers();
  } else return false;
  return true;
}

function pressOnPage(key) {
  const button = [...document.querySelectorAll("[data-key]")].find(({ dataset }) => dataset.key === key);
  const suspects = lines().flatMap((line, at) => line.matches(".suspect") ? [at] : []);
  if (button) activate(button);
  else if (key === "j" || key === "ArrowDown") move(cursor + 1);
  else if (key === "k" || key === "ArrowUp") move(cursor - 1);
  else if (key === "h") move(suspects.find((at) => at > cursor) ?? suspects[0], "center");
  else if (key === "c") askAtCursor();
  else if (key === "q") $("queue").focus();
  else if (key === "x") {
    let next = lines()[cursor]?.nextElementSibling;
    while (next?.matches(".repair")) next = next.nextElementSibling;
    if (next?.matches(".remark")) activate(next.querySelector("button"));
  } else return false;
  return true;
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  // A key that is held down may move about or type, but does nothing else twice.
  const repeats = editor.open ? !["Enter", "Escape"].includes(key) : /^([jk]|Arrow.*|Page.*|Tab| )$/.test(key);
  if (event.repeat && !repeats) return event.preventDefault();
  if (busy && !/^(Shift|F\d+)$/.test(key)) typedAhead.push(key);
  else if (key === "Enter" && event.shiftKey) return;
  else if (target.id === "queue" && ["Enter", "Escape"].includes(key)) target.blur();
  else if (!editor.open && target.matches("select") && key.length > 1) return;  // its own keys
  else if (!press(key, false)) return;
  event.preventDefault();
}, true);

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button[data-step], button[data-action], button[data-ask]");
  const line = target.closest("[data-file] > .line");
  if (busy) return;
  if (button) activate(button);
  else if (line && getSelection().isCollapsed) { move(lines().indexOf(line)); askAtCursor(); }
});
document.addEventListener("change", async ({ target }) => {
  if (target.id !== "queue") return;
  await goTo({ queue: target.value, student: 0 });
  if (!editor.open) $("queue").focus();
});
form.onsubmit = (event) => {
  event.preventDefault();
  const scored = asked.action === "score" ? { item: fields.target.value, score: fields.score.value } : {};
  if (!busy) save({ ...asked, ...scored, text: fields.text.value });
};
form.oninput = () => { warned = false; $("failure").textContent = ""; };
fields.text.oninput = listOffers;
editor.oncancel = (event) => { event.preventDefault(); cancel(); };
$("cancel").onclick = () => editor.close();
onpopstate = () => location.reload();
onbeforeunload = (event) => { if (busy || (editor.open && fields.text.value)) event.preventDefault(); };
begin();
