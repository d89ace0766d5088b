// The server words the page and keeps the game. This draws what it says, and sends each move until it is answered.
const $ = (selector, within = document) => within.querySelector(selector);
const [board, chat, lines, form, input, dialog] = ["#board", "#chat", "#lines", "form", "form input", "dialog"].map((s) => $(s));
const OFFLINE = "No answer from the server. Nothing is lost, and this page keeps trying.";
const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
const write = (element, text) => element.textContent === text || (element.textContent = text);

let state = {};
let move = null; // sent, and not yet answered
let outcome = null; // on show, before the next trial
let wake = () => {};
const loaded = () => [...board.querySelectorAll("img")].every((image) => image.naturalWidth);
const may = (kind) => !move && !outcome && loaded() && Boolean(state.may?.includes(kind));
const percent = (chance) => `${Math.round(100 * chance)}%`;

// What is typed belongs to one trial. It outlasts a look at another page, where the browser lets us store it.
let draft = {};
try {
  draft = JSON.parse(sessionStorage[form.dataset.address]);
  input.value = draft.text;
} catch {}
addEventListener("pagehide", () => {
  try {
    sessionStorage[form.dataset.address] = JSON.stringify({ trial: draft.trial, text: input.value });
  } catch {}
});

function leaveTrial() {
  if (input.value.trim()) warn(`Not sent, as that picture is over: “${input.value}”`);
  input.value = "";
  draft = { trial: state.trial };
}

function warn(text) {
  write($("#problem"), text);
  $("#problem").hidden = !text;
}

function send(kind, value = "") {
  if (!may(kind)) return;
  move = { step: state.step, do: kind, value };
  warn("");
  draw();
  wake();
}

function enlarge(card) {
  $("img", dialog).src = $("img", card).src;
  dialog.showModal();
}

function lay(pictures) {
  const cards = pictures.map((address, place) => {
    const card = $("template").content.firstElementChild.cloneNode(true);
    Object.assign($("img", card), { src: address, onload: draw });
    $(".number", card).textContent = place + 1;
    $(".zoom", card).ariaLabel = `Enlarge picture ${place + 1}`;
    $(".zoom", card).onclick = () => enlarge(card);
    $(".picture", card).onclick = () => (state.matching ? send("pick", place + 1) : outcome || enlarge(card));
    return card;
  });
  board.style.setProperty("--columns", Math.ceil(Math.sqrt(cards.length)));
  board.style.setProperty("--rows", Math.ceil(cards.length / Math.ceil(Math.sqrt(cards.length))));
  board.replaceChildren(...cards);
  lines.replaceChildren();
}

function append(line) {
  const paragraph = Object.assign(document.createElement("p"), { className: line.kind, textContent: line.text });
  const speaker = { you: "You: ", partner: "Your partner: " }[line.kind];
  if (speaker) paragraph.prepend(Object.assign(document.createElement("span"), { textContent: speaker }));
  if (line.meant) paragraph.prepend(Object.assign(new Image(), { src: state.pictures[line.meant - 1], alt: "" }));
  if (line.meant && line.chances) {
    const textContent = `Its chance: ${percent(line.chances[line.meant] ?? 0)}`;
    paragraph.append(Object.assign(document.createElement("small"), { className: "thought", textContent }));
  }
  lines.append(paragraph);
}

function draw() {
  write($("#prompt"), outcome ? outcome.text : move ? "Sending." : loaded() ? state.prompt : "The pictures are loading.");
  $("#prompt").classList.toggle("busy", !outcome && Boolean(move || (state.busy && !state.may?.length)));
  write($("#note"), state.note ?? "");
  if (!state.pictures) return;
  if (!outcome) write($("#heading"), state.heading);
  $("progress").value = state.progress;
  if ($("#switch")) $("#switch").hidden &&= !Object.keys(state.names).length;
  const chances = (outcome ?? (state.lines.at(-1).meant ? null : state.lines.at(-1)))?.chances;
  [...board.children].forEach((card, place) => {
    const [number, image] = [place + 1, $("img", card)];
    const shown = number === outcome?.meant ? "meant" : number === outcome?.picked ? "picked" : "";
    const mark = (card.dataset.mark = outcome ? shown : number === state.target ? "target" : "");
    const tag = { target: "Describe this", meant: outcome?.kind === "right" ? "✓ Right" : "It was this", picked: "✗ Picked" };
    write($(".tag", card), tag[mark] ?? "");
    $(".picture", card).ariaLabel = `Picture ${number}${mark === "target" ? ", framed" : ""}`;
    $(".picture", card).classList.toggle("open", may("pick"));
    if (image.complete && !image.naturalWidth) image.src = state.pictures[place];
    const names = (state.names[number] ?? []).slice(-2).reverse().join(" · ");
    write($(".thought b", card), chances ? `Chance: ${percent(chances[number] ?? 0)}` : "");
    write($(".thought span", card), names && `Called: ${names}`);
  });
  const buttons = [...document.querySelectorAll("[data-do]")];
  for (const button of buttons) button.hidden = !may(button.dataset.do);
  $(".buttons").hidden = buttons.every((button) => button.hidden);
  form.hidden = !$(".buttons").hidden;
  $("button", form).disabled = !may("say");
  if (!outcome) input.placeholder = state.matching ? "Ask your partner" : "Describe it";
}

async function show(next) {
  const fresh = next.pictures?.[0] !== state.pictures?.[0];
  const before = state;
  state = next;
  if (fresh) lay(next.pictures ?? []);
  if (next.lines?.length < lines.children.length) lines.replaceChildren();
  const added = next.lines?.slice(lines.children.length) ?? [];
  for (const line of added) {
    append(line);
    if (!fresh && line === added.findLast((other) => other.pause)) {
      outcome = line;
      draw();
      chat.scrollTop = chat.scrollHeight;
      await sleep(line.pause);
      outcome = null;
    }
  }
  if (state.trial && state.trial !== draft.trial) leaveTrial();
  draw();
  if (added.length) chat.scrollTop = chat.scrollHeight;
  if (next.step === before.step && `${next.may}` === `${before.may}`) return;
  // The focus follows the turn, but not from a control that the person has chosen.
  const chosen = document.activeElement.closest("dialog, header");
  if (form.hidden) $(".buttons button:not([hidden])")?.focus();
  else if (next.target && next.may.includes("say") && !chosen) input.focus({ preventScroll: true });
  else if (next.matching && !input.value) input.blur();
}

async function run() {
  while (!state.over) {
    const sent = move;
    let next;
    try {
      const [body, request] = [sent && new URLSearchParams(sent), new AbortController()];
      setTimeout(() => request.abort(), 15000);
      const response = await fetch(form.dataset.address, { method: sent ? "POST" : "GET", body, signal: request.signal });
      if (response.status === 404) break;
      next = await response.json();
    } catch {
      warn(OFFLINE);
      await sleep(1);
      continue;
    }
    if (next.refused || $("#problem").textContent === OFFLINE) warn(next.refused ?? "");
    if (sent) move = null;
    if (sent?.do === "say" && !next.refused) input.value = input.value.replace(sent.value, "");
    await show(next);
    if (!move && !state.over) await Promise.race([sleep(state.busy ? 0.2 : 3), new Promise((resolve) => (wake = resolve))]);
  }
  location.reload();
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const [length, limit] = [[...input.value].length, form.dataset.limit];
  if (length > limit) warn(`That is ${length} characters, and a message has at most ${limit}.`);
  else if (input.value.trim()) send("say", input.value);
});
$("button", form).addEventListener("mousedown", (event) => event.preventDefault()); // so a phone's keyboard stays
for (const button of document.querySelectorAll("[data-do]")) button.onclick = () => send(button.dataset.do);
dialog.addEventListener("click", () => dialog.close());
new ResizeObserver(() => (chat.scrollTop = chat.scrollHeight)).observe(chat);
document.addEventListener("visibilitychange", () => wake());
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.altKey || event.metaKey) return;
  const card = event.target.closest(".card");
  if (event.target === input) {
    if (event.key === "Escape") input.blur();
    const held = event.key === "Enter" && !may("say") && input.value.trim() && input.value !== move?.value;
    if (held) warn("Not sent, as you cannot write just now.");
  } else if (event.repeat && card && event.key !== "Tab") event.preventDefault(); // a held Enter would pick again
  else if (event.key.toLowerCase() === "z") dialog.open ? dialog.close() : card && enlarge(card);
  else if (!dialog.open) $(`.card:nth-child(${typedNumber(event, board.children.length)}) .picture`)?.focus();
});
run();
