// The report's explorer. Its data is packed by explorer.py. Text reaches the page only through textContent.
"use strict";

const PAGE = 25;
const ANY = "";
const NOT_RIGHT = "not right";
const NOISE = "right on its clean twin only";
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

function replyOf(detail, position) {
  const [mode, repeat, text, thinking, status, answer, confidence, steps, score, proofNote] = detail.replies[position];
  return { mode, repeat, text, thinking, status, answer, confidence, steps, score, proofNote };
}

function addExchange(box, detail, reply, textOf, turn) {
  const prompt = textOf(detail.prompts[reply?.mode ?? "zero_shot"]);
  const title = prompt === null ? "Question (the prompt was not published)" : `Prompt${turn}`;
  const shown = addText(box, title, prompt ?? textOf(detail.question), "prompt");
  shown.scrollTop = shown.scrollHeight; // The question is at the end.
  if (reply?.thinking) addText(box, `Thinking${turn}`, reply.thinking, "thinking");
  if (reply) addText(box, `Reply${turn}`, reply.text, "reply");
}

async function showDetail(box, row) {
  const chunk = await unpack(`chunk-${row.item.chunk}`);
  const textOf = (numbers) => numbers && numbers.map((number) => chunk.lines[number]).join("\n");
  const detail = chunk.items[row.item.at];
  const reply = row.position < 0 ? null : replyOf(detail, row.position);
  // A dialogue's turns are adjacent, and have their replies in the same order.
  for (let turn = 0; turn <= detail.earlier; turn++) {
    const one = chunk.items[row.item.at - detail.earlier + turn];
    addExchange(box, one, reply && replyOf(one, row.position), textOf, detail.earlier ? `, turn ${turn + 1}` : "");
  }
  if (reply) {
    const answer = reply.answer ? reply.answer.join("\n") || "(the empty set)" : `(no answer: ${reply.status})`;
    const known = { score: +reply.score.toFixed(3), confidence: reply.confidence, steps: reply.steps };
    const figures = Object.entries(known).filter(([, value]) => value !== null);
    addText(box, `Read as (${figures.map((pair) => pair.join(" ")).join(", ")})`, answer, "answer");
    if (reply.proofNote) addText(box, "Its proof", reply.proofNote, "proof-note");
  }
  addText(box, `Gold (${detail.evidence}${detail.depth === null ? "" : `, depth ${detail.depth}`})`, detail.gold.join("\n"), "gold");
  addText(box, "Why", textOf(detail.explanation), "why");
  if (textOf(detail.proof)) addText(box, "Proof", textOf(detail.proof), "proof");
  add(box, "small", detail.item_id + (reply?.repeat ? `, repeat ${reply.repeat}` : ""), "id");
}

function showRow(list, row, names) {
  const box = add(list, "details");
  const summary = add(box, "summary");
  const outcome = names[row.outcome];
  if (outcome) add(summary, "span", outcome, outcome === "right" ? "outcome right" : "outcome");
  add(summary, "span", row.item.title);
  const where = [names[row.model], names[row.item.suite], names[row.item.slices[0]].replace(/.*=/, "")];
  add(summary, "small", where.filter(Boolean).join(" · "));
  box.addEventListener("toggle", () => showDetail(box, row), { once: true });
}

function rowsOf(index) {
  const rows = [];
  for (const [suite, chunk, at, title, slices, replies, id] of index.items) {
    const item = { suite, chunk, at, title, slices, text: `${title} ${id}`.toLowerCase() };
    replies.forEach(([model, outcome, fooledByNoise], position) => rows.push({ item, model, outcome, fooledByNoise, position }));
    if (!replies.length) rows.push({ item, position: -1 });
  }
  return rows;
}

function fillSelect(id, numbers, index, more = []) {
  const select = byId(id);
  const chosen = select.value;
  const options = index.order.filter((number) => numbers.has(number)).map((number) => new Option(index.names[number], number));
  select.replaceChildren(new Option("any", ANY), ...more.map((name) => new Option(name, name)), ...options);
  select.value = chosen;
  if (select.selectedIndex < 0) select.value = ANY;
}

function fillFilters(rows, index) {
  const suite = byId("suite").value;
  const own = rows.filter((row) => suite === ANY || row.item.suite === +suite);
  const slices = new Set();
  for (const item of new Set(own.map((row) => row.item))) item.slices.forEach((slice) => slices.add(slice));
  fillSelect("model", new Set(own.map((row) => row.model)), index);
  fillSelect("slice", slices, index);
  fillSelect("outcome", new Set(own.map((row) => row.outcome)), index, [NOT_RIGHT, ...(own.some((row) => row.fooledByNoise) ? [NOISE] : [])]);
}

function matching(rows, names) {
  const [suite, model, slice, outcome, search] = ["suite", "model", "slice", "outcome", "search"].map((id) => byId(id).value);
  const special = { [ANY]: () => true, [NOT_RIGHT]: (row) => row.position >= 0 && names[row.outcome] !== "right", [NOISE]: (row) => row.fooledByNoise };
  const hasOutcome = special[outcome] ?? ((row) => row.outcome === +outcome);
  const words = search.toLowerCase().split(/\s+/);
  return rows.filter(
    (row) =>
      (suite === ANY || row.item.suite === +suite) &&
      (model === ANY || row.model === +model) &&
      (slice === ANY || row.item.slices.includes(+slice)) &&
      hasOutcome(row) &&
      words.every((word) => row.item.text.includes(word)),
  );
}

async function start() {
  const index = await unpack("index");
  const rows = rowsOf(index);
  let found = [];
  let first = 0;

  function show(from) {
    first = from;
    const shown = found.slice(first, first + PAGE);
    byId("replies").replaceChildren();
    shown.forEach((row) => showRow(byId("replies"), row, index.names));
    const [a, b, total] = [first + 1, first + shown.length, found.length].map((n) => n.toLocaleString("en"));
    byId("count").textContent = found.length ? `${a} to ${b} of ${total}` : "Nothing matches.";
    byId("previous").disabled = !first;
    byId("next").disabled = first + PAGE >= found.length;
  }

  function filter(event) {
    if (!event || event.target.id === "suite") fillFilters(rows, index);
    found = matching(rows, index.names);
    show(0);
  }

  // An address that ends in #search=WORDS shows the items with those words or that id.
  function followLink() {
    const search = new URLSearchParams(location.hash.slice(1)).get("search");
    if (search === null) return;
    for (const id of ["suite", "model", "slice", "outcome"]) byId(id).value = ANY;
    byId("search").value = search;
    filter();
    byId("explorer").scrollIntoView();
  }

  fillSelect("suite", new Set(index.items.map((item) => item[0])), index);
  document.querySelector(".filters").addEventListener("input", filter);
  byId("previous").addEventListener("click", () => show(first - PAGE));
  byId("next").addEventListener("click", () => show(first + PAGE));
  addEventListener("hashchange", followLink);
  filter();
  followLink();
}

start().catch((error) => (byId("count").textContent = `This browser cannot open the explorer (${error}). Try a newer one.`));
