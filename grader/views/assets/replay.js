"use strict";
const $ = (id) => document.getElementById(id);
let boards, walks, WAYS;  // a way: across, down, door bit, the facing door's bit, name
let run, board, places, layer, step = 0, timer = null, picking = true;

function shape(parent, name, attributes, text) {
  const element = document.createElementNS($("board").namespaceURI, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  if (text !== undefined) element.textContent = text;
  if (name === "text") element.setAttribute("aria-hidden", true);  // the words beside it say all this
  return parent.appendChild(element);
}
const doors = (x, y) => parseInt(board.rows[y]?.[x] ?? ".", 16);  // NaN where there is no room
const square = (x, y) => `M${x - 0.5} ${y - 0.5}h1v1h-1z`;
const named = ([x, y]) =>
  board.style === "tiles" ? [y, x] : [x - board.start[0], board.start[1] - y];

function drawBoard() {
  const svg = $("board"), width = board.rows[0].length, height = board.rows.length;
  const tiles = board.style === "tiles";
  const paths = { floor: "", rock: "", spell: "", spark: "", wall: "", half: "" };
  svg.replaceChildren();
  svg.setAttribute("aria-label", run.words[0]);
  svg.setAttribute("viewBox", `-1 -0.7 ${width + 0.8} ${height + 0.7}`);
  for (let y = 0; y < height; y++) for (let x = 0; x < width; x++) {
    if (isNaN(doors(x, y))) { if (tiles) paths.rock += square(x, y); continue; }
    paths.floor += square(x, y);
    if (!tiles) paths.wall += `M${x - 0.5} ${y - 0.5}h0m1 0h0m0 1h0m-1 0h0`;  // the posts
    for (const [dx, dy, bit, facing] of tiles ? [] : Object.values(WAYS)) {
      const sides = !!(doors(x, y) & bit) + !!(doors(x + dx, y + dy) & facing);
      const line = `M${x + (dx - dy) / 2} ${y + (dy - dx) / 2}l${dy} ${dx}`;
      if (sides < 2) paths[sides ? "half" : "wall"] += line;
    }
  }
  for (const [x, y] of board.enchanted) {
    paths.spell += square(x, y);
    paths.spark += `M${x + 0.27} ${y - 0.41}q0 .14 .14 .14q-.14 0-.14 .14q0-.14-.14-.14q.14 0 .14-.14`;
  }
  for (const [name, d] of Object.entries(paths)) shape(svg, "path", { d, class: name });
  for (let x = 0; x < width; x++)
    shape(svg, "text", { x, y: height - 0.22, class: "axis" }, named([x, 0])[+tiles]);
  for (let y = 0; y < height; y++)
    shape(svg, "text", { x: -0.78, y, class: "axis" }, named([0, y])[+!tiles]);
  layer = shape(svg, "g", {});
  for (const [place, letter] of [[board.start, "S"], [board.exit, "E"]])
    if (place) shape(svg, "text", { x: place[0], y: place[1] }, letter);
  for (const [cx, cy] of board.expected ?? []) shape(svg, "circle", { cx, cy, r: 0.45, class: "expected" });
  for (const [cx, cy] of board.marked) shape(svg, "circle", { cx, cy, r: 0.36, class: "wrong" });
}

function arrow([x, y], letter, name) {
  const [dx, dy] = WAYS[letter], barb = (s) => `${0.16 * (s * dy - dx)} ${0.16 * (s * dx - dy)}`;
  const tip = `${x + 0.72 * dx} ${y + 0.72 * dy}`;
  shape(layer, "path", { d: `M${x} ${y}L${tip}l${barb(1)}M${tip}l${barb(-1)}`, class: name });
}

// Only what is in the drawing now is in its key.
const KEY = {
  walker: "you", once: "walked once", twice: "walked more than once", marks: "how often it was walked",
  wrong: "the mistake", expected: "what was expected", half: "open from one side only",
  spell: "enchanted", wall: "wall", rock: "wall",
};
function drawKey() {
  $("key").replaceChildren();
  for (const [name, meaning] of Object.entries(KEY)) {
    if (!$("board").querySelector(`.${name}:not([d=""])`)) continue;
    const entry = $("key").appendChild(document.createElement("li"));
    const svg = shape(entry, "svg", { viewBox: "-.5 -.3 1 .6", class: "drawing", "aria-hidden": true });
    if (name === "marks") shape(svg, "text", { x: 0, y: 0 }, 2);
    else if (["walker", "spell", "rock"].includes(name)) shape(svg, "circle", { r: 0.25, class: name });
    else shape(svg, "path", { d: "M-.35 0H.35", class: name });
    entry.append(meaning);
  }
}

function drawWalk() {
  const marks = new Map(), paths = { once: "", twice: "" };
  for (let at = 0; at < step; at++) {
    const [[ax, ay], [bx, by]] = [places[at], places[at + 1]], key = `${ax + bx} ${ay + by}`;
    if (ax === bx && ay === by) continue;
    const count = (marks.get(key)?.count ?? 0) + 1;
    const x = (ax + bx) / 2 + 0.28 * (ax === bx), y = (ay + by) / 2 - 0.23 * (ay === by);
    marks.set(key, { count, x, y, line: `M${ax} ${ay}L${bx} ${by}` });
  }
  for (const mark of marks.values()) paths[mark.count > 1 ? "twice" : "once"] += mark.line;
  layer.replaceChildren();
  for (const [name, d] of Object.entries(paths)) shape(layer, "path", { d, class: name });
  if (run.wrong && step >= Math.min(run.wrong, run.walk.length)) {
    const [cx, cy] = places[run.wrong - 1], letter = run.walk[run.wrong - 1];
    for (const right of run.expected) arrow([cx, cy], right, "expected");
    if (letter) arrow([cx, cy], letter, "wrong");
    else shape(layer, "circle", { cx, cy, r: 0.38, class: "wrong" });
  }
  if (board.style === "walls" && marks.size < 150)
    for (const { x, y, count } of marks.values()) shape(layer, "text", { x, y, class: "marks" }, count);
  if (run.walk) shape(layer, "circle", { cx: places[step][0], cy: places[step][1], r: 0.22, class: "walker" });
}

function show(wanted) {
  const last = run.walk.length;
  step = $("slider").value = Math.max(0, Math.min(last, wanted));
  drawWalk();
  drawKey();
  const here = `(${named(places[step]).join(", ")})`;
  let status = last ? `Step ${step} of ${last}: ` : "";
  if (step) {
    const bumped = String(places[step]) === String(places[step - 1]);
    const way = WAYS[run.walk[step - 1]][4];
    status += bumped ? `hit the ${way} wall of ${here}.` : `went ${way} to ${here}.`;
  } else status += last ? `at the start, ${here}.` : "There is no walk, only the maze.";
  const isWrong = run.failure && step === Math.min(run.wrong ?? last, last);
  if (isWrong) status += ` ${run.failure}`;
  const open = Object.values(WAYS).filter(([, , bit]) => doors(...places[step]) & bit).map((way) => way[4]);
  $("where").textContent = isWrong ? run.words[1] : last ? `Open here: ${open.join(", ") || "no side"}.` : "";
  $("status").replaceChildren(...status.split(/`([^`]+)`/).map((part, at) =>
    at % 2 ? Object.assign(document.createElement("code"), { textContent: part }) : part));
  $("printed").textContent = run.printed
    .filter(([at]) => at === step || (step === last && at > last)).map(([, text]) => text).join("");
}

function pause() {
  clearInterval(timer);
  timer = null;
  $("play").textContent = "Play";
  $("told").setAttribute("aria-live", "polite");
}

function toggle() {
  if (timer) return pause();
  if (step === run.walk.length) show(0);
  $("play").textContent = "Pause";
  $("told").setAttribute("aria-live", "off");
  timer = setInterval(() => {
    show(step + 1);
    if (step === run.walk.length || step === run.wrong) pause();
  }, Math.max(20, Math.min(450, 15000 / run.walk.length)));
}

const go = (wanted) => { pause(); show(wanted); };

function choose(number) {
  run = walks[number];
  board = boards[run.board];
  places = [board.start];
  for (const letter of run.walk) {
    const [x, y] = places.at(-1), [dx, dy, bit] = WAYS[letter];
    places.push(doors(x, y) & bit ? [x + dx, y + dy] : [x, y]);
  }
  $("walks").value = number;
  $("slider").max = run.walk.length;
  for (const id of ["play", "back", "next", "slider"]) $(id).disabled = !run.walk;
  $("wrong").disabled = !run.wrong;
  drawBoard();
  go(run.wrong ?? (run.failure ? run.walk.length : 0));
}

// Paper has no replay, so each mistake has its own drawing there.
function copyForPaper(figure) {
  choose(+figure.dataset.drawing);
  const [drawing, key] = [$("board"), $("key")].map((part) => part.cloneNode(true));
  for (const part of [drawing, key]) for (const name of ["id", "aria-describedby"]) part.removeAttribute(name);
  const copy = Object.assign(document.createElement("div"), { className: "on-paper" });
  copy.append(drawing, key);
  figure.prepend(copy);
}

function startReplay() {
  clearInterval(timer);
  if (!$("player")) return;
  $("walks").replaceChildren();
  let compass;
  ({ boards, walks, compass } = JSON.parse($("data").textContent));
  WAYS = Object.fromEntries(Object.entries(compass).map(([letter, way]) =>
    [letter, [way.dx, -way.dy, way.bit, compass[way.back].bit, way.name]]));
  walks.forEach(({ name, failure }, number) =>
    $("walks").add(new Option(`${name}${failure ? " (failed)" : ""}`, number)));
  $("walks").onchange = () => { choose(+$("walks").value); if (picking) $("player").focus(); };
  // After a pick from the open menu, the keys go back to the replay.
  $("walks").onkeydown = (event) => { picking = !["ArrowUp", "ArrowDown"].includes(event.key); };
  $("walks").onpointerdown = () => { picking = true; };
  $("slider").oninput = () => go(+$("slider").value);
  $("play").onclick = toggle;
  $("back").onclick = () => go(step - 1);
  $("next").onclick = () => go(step + 1);
  $("wrong").onclick = () => go(run.wrong ?? step);
  for (const figure of document.querySelectorAll("[data-drawing]")) copyForPaper(figure);
  const firstFailed = walks.findIndex(({ failure }) => failure);
  choose(firstFailed < 0 ? Math.max(0, walks.findIndex(({ walk }) => walk.length > 20)) : firstFailed);
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.walk) { choose(+target.dataset.walk); $("player").focus(); }
});
document.addEventListener("keydown", (event) => {
  const id = { ArrowLeft: "back", ArrowRight: "next", p: "play", P: "play", w: "wrong", W: "wrong" }[event.key];
  if (!id || !$("player") || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.defaultPrevented || event.target.closest("form")) return;
  const { target } = event, isLetter = event.key.length === 1, isHere = $("player").contains(target);
  // Arrows scroll code that is too wide. Letters may be a screen reader's own, but for a reviewer.
  if (isLetter ? !isHere && !$("editor") : target.matches("pre, .source") && target.scrollWidth > target.clientWidth) return;
  event.preventDefault();
  $(id).click();
  if (isLetter) $("board").scrollIntoView({ block: "nearest" });
});
onbeforeprint = () => { for (const group of document.querySelectorAll("details")) group.open = true; };
startReplay();
