// The report's explorer. Its data is packed by explorer.py. Text reaches the page only through textContent.
"use strict";

const PAGE = 25;
const ANY = "";
const NOT_RIGHT = "not right";
const SELECTS = ["suite", "model", "setting", "slice", "also", "outcome"];
const byId = (id) => document.getElementById(id);
const unpacked = new Map();

function unpack(id) {
  if (!unpacked.has(id)) {
    const text = atob(byId(id).textContent);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
    unpacked.set(id, new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json());
  }
  return unpacked.get(id);
}

function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

function addText(parent, title, text, className) {
  add(parent, "h4", title);
  return add(parent, "pre", text, className);
}

function repliesOf(detail) {
  return detail.replies.map(([model, mode, repeat, text, thinking, status, answer, confidence, steps, score, proofNote, wrongStep]) => (
    { model, mode, repeat, text, thinking, status, answer, confidence, steps, score, proofNote, wrongStep }
  ));
}

function addExchange(box, detail, reply, textOf, turn) {
  const prompt = textOf(detail.prompts[reply?.mode ?? "zero_shot"]);
  const title = prompt === null ? "Question (the prompt was not published)" : `Prompt${turn}`;
  const shown = addText(box, title, prompt ?? textOf(detail.question), "prompt");
  shown.scrollTop = shown.scrollHeight; // The question is at the end.
  if (reply?.thinking) addText(box, `Thinking${turn}`, reply.thinking, "thinking");
  if (reply) markStep(addText(box, `Reply${turn}`, reply.text, "reply"), reply);
}

function markStep(shown, { text, wrongStep, proofNote }) {
  const at = wrongStep ? text.lastIndexOf(wrongStep) : -1;
  if (at < 0) return;
  shown.textContent = text.slice(0, at);
  const mark = add(shown, "mark", wrongStep);
  mark.title = proofNote;
  shown.append(text.slice(at + wrongStep.length));
  shown.scrollTop = mark.offsetTop - shown.offsetTop - shown.clientHeight / 2;
}

async function showDetail(box, row) {
  const chunk = await unpack(`chunk-${row.item.chunk}`);
  const textOf = (numbers) => numbers && numbers.map((number) => chunk.lines[number]).join("\n");
  const detail = chunk.items[row.item.at];
  const reply = repliesOf(detail)[row.position];
  const isOfSameRun = (other) => ["model", "mode", "repeat"].every((field) => other[field] === reply[field]);
  // A dialogue's turns are adjacent.
  for (let turn = 0; turn <= detail.earlier; turn++) {
    const one = chunk.items[row.item.at - detail.earlier + turn];
    addExchange(box, one, reply && repliesOf(one).find(isOfSameRun), textOf, detail.earlier ? `, turn ${turn + 1}` : "");
  }
  if (reply) {
    const answer = reply.answer ? reply.answer.join("\n") || "(the empty set)" : `(no answer: ${reply.status})`;
    const known = { score: reply.score === null ? "left out" : +reply.score.toFixed(3), confidence: reply.confidence, steps: reply.steps };
    const figures = Object.entries(known).filter(([, value]) => value !== null);
    addText(box, `Read as (${figures.map((pair) => pair.join(" ")).join(", ")})`, answer, "answer");
    if (reply.proofNote) addText(box, "What the check found", [reply.proofNote, reply.wrongStep].filter(Boolean).join("\n"), "proof-note");
  }
  const depth = detail.depth === null ? "" : `, depth ${detail.depth}`;
  addText(box, `Gold, the right answer (${detail.evidence}${depth})`, detail.gold.join("\n"), "gold");
  addText(box, "Why", textOf(detail.explanation), "why");
  if (textOf(detail.proof)) addText(box, "Proof, as the source writes it", textOf(detail.proof), "proof");
  add(box, "small", detail.item_id + (reply?.repeat ? `, repeat ${reply.repeat}` : ""), "id");
}

function showRow(list, row, names, onToggle) {
  const box = add(list, "details");
  const summary = add(box, "summary");
  for (const outcome of row.outcomes.map((number) => names[number])) {
    add(summary, "span", outcome, outcome === "right" ? "outcome right" : "outcome");
  }
  add(summary, "span", row.item.title);
  const where = [names[row.model], names[row.item.suite], names[row.item.setting]];
  add(summary, "small", where.filter(Boolean).join(" · "));
  box.addEventListener("toggle", () => showDetail(box, row), { once: true });
  box.addEventListener("toggle", () => onToggle(row, box.open));
  return box;
}

function rowsOf(index) {
  const rows = [];
  for (const [suite, setting, chunk, at, title, slices, replies, id] of index.items) {
    const item = { suite, setting, chunk, at, id, title, slices, text: `${title} ${id}`.toLowerCase() };
    replies.forEach(([repeat, model, ...outcomes], position) => rows.push({ item, model, repeat, outcomes, position }));
    if (!replies.length) rows.push({ item, outcomes: [], position: -1 });
  }
  return rows;
}

// An option's value is its name, so that an address holds for a later report too. A choice is never dropped.
function fillSelect(id, numbers, index, more = []) {
  const select = byId(id);
  const names = [...more, ...index.order.filter((number) => numbers.has(number)).map((number) => index.names[number])];
  const chosen = select.value;
  select.replaceChildren(new Option("any", ANY), ...names.map((name) => new Option(name, name)));
  choose(select, chosen);
}

function choose(select, value) {
  if (![...select.options].some((option) => option.value === value)) select.add(new Option(`${value} (not here)`, value));
  select.value = value;
}

function fillFilters(rows, index) {
  const suite = byId("suite").value;
  const own = rows.filter((row) => suite === ANY || index.names[row.item.suite] === suite);
  const slices = new Set();
  for (const item of new Set(own.map((row) => row.item))) item.slices.forEach((slice) => slices.add(slice));
  fillSelect("model", new Set(own.map((row) => row.model)), index);
  fillSelect("setting", new Set(own.map((row) => row.item.setting)), index);
  fillSelect("slice", slices, index);
  fillSelect("also", slices, index);
  fillSelect("outcome", new Set(own.flatMap((row) => row.outcomes)), index, [NOT_RIGHT]);
}

function matching(rows, names) {
  const [suite, model, setting, slice, also, outcome] = SELECTS.map((id) => byId(id).value);
  const special = { [ANY]: () => true, [NOT_RIGHT]: (row) => row.position >= 0 && names[row.outcomes[0]] !== "right" };
  const hasOutcome = Object.hasOwn(special, outcome) ? special[outcome] : (row) => row.outcomes.some((number) => names[number] === outcome);
  const slices = [slice, also].filter((name) => name !== ANY).map((name) => names.indexOf(name));
  const words = byId("search").value.toLowerCase().split(/\s+/);
  return rows.filter(
    (row) =>
      (suite === ANY || names[row.item.suite] === suite) &&
      (model === ANY || names[row.model] === model) &&
      (setting === ANY || names[row.item.setting] === setting) &&
      slices.every((number) => row.item.slices.includes(number)) &&
      hasOutcome(row) &&
      words.every((word) => row.item.text.includes(word)),
  );
}

// Returns the function that shows the view in the page's address.
async function startExplorer() {
  const index = await unpack("index");
  const rows = rowsOf(index);
  // A key holds no position, so it means the same reply in a later report that has more models or items.
  const keyOf = (row) => [row.item.id, index.names[row.model], row.repeat && `repeat ${row.repeat}`].filter(Boolean).join(" ");
  let found = [];
  let first = 0;
  let opened = "";

  // The address holds the filters, the page and the open reply, so that a reload or a colleague sees the same.
  function remember() {
    const state = [...SELECTS, "search"].map((id) => [id, byId(id).value]).filter(([id, value]) => value || id === "search");
    const where = opened ? [["open", opened]] : first ? [["from", keyOf(found[first])]] : [];
    history.replaceState(null, "", `#${new URLSearchParams([...state, ...where])}`);
  }

  function onToggle(row, isOpen) {
    if (isOpen === (opened === keyOf(row))) return;
    opened = isOpen ? keyOf(row) : "";
    remember();
  }

  function show(from, open = "") {
    [first, opened] = [from, open];
    const shown = found.slice(first, first + PAGE);
    byId("replies").replaceChildren();
    byId("missing").hidden = true;
    shown.forEach((row) => (showRow(byId("replies"), row, index.names, onToggle).open = keyOf(row) === open));
    const [a, b, total] = [first + 1, first + shown.length, found.length].map((n) => n.toLocaleString("en"));
    byId("count").textContent = found.length ? `${a} to ${b} of ${total}` : "Nothing matches.";
    // A disabled button would lose the keyboard's focus.
    byId("previous").setAttribute("aria-disabled", !first);
    byId("next").setAttribute("aria-disabled", first + PAGE >= found.length);
  }

  function filter(changesSuite) {
    if (changesSuite) fillFilters(rows, index);
    found = matching(rows, index.names);
  }

  // Shows the view that the address holds, if it holds one, and returns the element at which to start reading.
  function showAddress() {
    const state = new URLSearchParams(location.hash.slice(1));
    if (!state.has("search")) return null;
    SELECTS.forEach((id) => choose(byId(id), state.get(id) ?? ANY));
    byId("search").value = state.get("search");
    filter(true);
    const open = state.get("open") ?? "";
    const wanted = open || state.get("from");
    const at = wanted ? found.findIndex((row) => keyOf(row) === wanted) : -1;
    show(at < 0 ? 0 : at - (at % PAGE), at < 0 ? "" : open);
    if (open && at < 0) {
      byId("missing").textContent = `The link is to a reply that is not in this view of this report: ${open}`;
      byId("missing").hidden = false;
    }
    return document.querySelector("#replies [open] > summary") ?? byId("explorer-title");
  }

  fillSelect("suite", new Set(index.items.map((item) => item[0])), index);
  document.querySelector(".filters").addEventListener("input", (event) => {
    filter(event.target.id === "suite");
    show(0);
    remember();
  });
  for (const [id, step] of [["previous", -PAGE], ["next", PAGE]]) {
    byId(id).addEventListener("click", () => {
      if (byId(id).getAttribute("aria-disabled") === "true") return;
      show(first + step);
      remember();
    });
  }
  filter(true);
  show(0);
  return showAddress;
}
