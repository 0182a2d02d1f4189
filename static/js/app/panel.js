// The read-only panel: embedded in another page, or opened as a file that holds every view.

import { Canvas } from "../graph/canvas.js";
import { changedMark, resumeChanges, stepChange } from "../panes/changes.js";
import { all, byId, classify, first, on, scrollTo } from "./dom.js";
import { nothing } from "../graph/kin.js";
import { enableLists } from "../panes/lists.js";
import { enableTable } from "../panes/table.js";

/**
 * @typedef {{func: string, stage: string, block: number, centre?: string}} Place
 * @typedef {{navigation: Node[], view: Node[], stage: string}} Parts
 * @typedef {{name: string, navigation: number, views: Record<string, number[]>}} FileFunction
 */

const main = byId("canvas");
const picker = (/** @type {string} */ name) => /** @type {HTMLSelectElement | null} */ (first(document, `[data-set=${name}]`));
/** @type {FileFunction[] | undefined} */
const file = JSON.parse(document.getElementById("file")?.textContent ?? "{}").functions;
/** @type {Place} */
let place = { func: main.dataset.func ?? "", stage: picker("stage")?.value ?? "", block: Number(picker("block")?.value ?? 0) };

/**
 * @param {FileFunction[]} functions
 * @param {Place} wanted
 * @returns {Parts}
 */
function fromFile(functions, { func, stage, block }) {
  const found = functions.find(({ name }) => name === func);
  if (!found) throw new Error("This function had no room in the file.");
  const part = (/** @type {number} */ n) => [...byId(`part-${n}`, HTMLTemplateElement).content.cloneNode(true).childNodes];
  const navigation = part(found.navigation);
  const lastStage = navigation.find((node) => node instanceof HTMLSelectElement)?.lastElementChild?.lastElementChild?.getAttribute("value");
  if (!Object.hasOwn(found.views, stage)) stage = lastStage ?? "";
  return { navigation, view: part(found.views[stage][block] ?? found.views[stage][0]), stage };
}

/**
 * @param {Place} wanted
 * @returns {Promise<Parts>}
 */
async function fromServer({ func, stage, block, centre = "" }) {
  const reply = await fetch(`?${new URLSearchParams({ func, stage, block: String(block), centre })}`).catch((cause) => {
    throw new Error("The server cannot be reached.", { cause });
  });
  if (reply.status === 401) throw new Error("The server needs its access token: open this in the explorer to give it.");
  if (!reply.ok) throw new Error(`The server answered ${reply.status}.`);
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  const children = (/** @type {string} */ id) => [...(page.getElementById(id)?.childNodes ?? [])];
  return { navigation: children("stages"), view: children("canvas"), stage: first(page, "[data-set=stage] [selected]")?.getAttribute("value") ?? stage };
}

/** Makes the tabs and pickers agree with the place. */
function markPlace() {
  const tabs = all(document, "[role=tab]");
  const current = tabs.find((tab) => tab.dataset.stage === place.stage);
  for (const tab of tabs) {
    tab.ariaSelected = String(tab === current);
    tab.tabIndex = tab === (current ?? tabs[0]) ? 0 : -1;
  }
  for (const [name, value] of Object.entries({ func: place.func, stage: place.stage, block: place.block })) {
    const control = picker(name);
    if (control) control.value = String(value);
  }
  const changed = picker("stage")?.selectedOptions[0]?.dataset.changedBlocks?.split(" ") ?? [];
  for (const option of picker("block")?.options ?? []) {
    option.text = (changed.includes(option.value) ? changedMark : "") + option.text.replace(new RegExp(`^${changedMark}`), "");
  }
  picker("block")?.toggleAttribute("hidden", !first(main, "[data-has-blocks]"));
}

let shownFunction = place.func;
/** Whether the place could not be shown, and so is worth asking for again. */
let hasFailed = false;

/** @param {Error} error */
function showFailure(error) {
  const note = Object.assign(document.createElement("p"), { className: "empty", role: "alert", textContent: `This view cannot be shown. ${error.message} ` });
  if (!file) note.append(Object.assign(document.createElement("button"), { textContent: "Try again", onclick: () => go(place) }));
  main.replaceChildren(note);
}

/** @param {Node[]} view of the same place, from which to take the picture alone, so that the lists beside it keep their scroll */
function replaceViewer(view) {
  const fresh = new DocumentFragment();
  fresh.append(...view);
  const [viewer, next] = [first(main, "#viewer"), first(fresh, "#viewer")];
  if (viewer && next) viewer.replaceWith(next);
  else main.replaceChildren(fresh);
}

/** Lights what the link's selection came from and became, in the view that has it. */
function lightLinked() {
  const highlight = first(main, "[data-highlight]")?.dataset.highlight;
  canvas.lightKin(highlight ? JSON.parse(highlight) : nothing, true);
}

/**
 * @param {Place} wanted
 * @returns {Promise<boolean>} whether it came to be shown
 */
async function show(wanted) {
  place = wanted;
  try {
    const parts = file ? fromFile(file, wanted) : await fromServer(wanted);
    if (wanted !== place) return false;
    if (wanted.func !== shownFunction) byId("stages").replaceChildren(...parts.navigation);
    [shownFunction, place.stage, hasFailed] = [wanted.func, parts.stage, false];
    canvas.update(() => (wanted.centre ? replaceViewer(parts.view) : main.replaceChildren(...parts.view)));
    lightLinked();
  } catch (error) {
    if (wanted !== place) return false;
    hasFailed = true;
    showFailure(/** @type {Error} */ (error));
  }
  markPlace();
  resumeChanges();
  return !hasFailed;
}

/**
 * Opens the text that stands beside part of a graph.
 * @param {string} node whose line to show
 */
function showInText(node) {
  const text = first(main, "#whole-text");
  if (!text) return;
  text.toggleAttribute("open", true);
  const lines = all(text, `[data-line-of="${CSS.escape(node)}"]`);
  classify(text, "selected", lines);
  scrollTo(lines.at(-1), "center");
}

/** @param {Partial<Place> & {node?: string}} change */
async function go({ func = place.func, stage = place.stage, block = func === place.func ? place.block : 0, centre, node }) {
  const moves = hasFailed || centre || func !== place.func || stage !== place.stage || block !== place.block;
  if ((moves && !(await show({ func, stage, block, centre }))) || node === undefined) return;
  const isLeftOut = () => node !== "" && first(main, `[data-line-of="${CSS.escape(node)}"]`) && !canvas.draws(node);
  for (const change of all(main, "button[data-change]")) change.ariaCurrent = String(JSON.parse(change.dataset.view ?? "{}").node === node);
  if (isLeftOut() && !file && !(await show({ ...place, centre: node }))) return;
  canvas.lightKin(nothing, false);
  canvas.select(""); // so that the same node is brought into sight again
  canvas.select(node);
  if (node && (isLeftOut() || first(main, "#whole-text[open]"))) showInText(node);
}

const canvas = new Canvas(main, (node) => go({ node }), parent !== window);
canvas.update(() => canvas.select(main.dataset.node ?? ""));
lightLinked();
markPlace();
enableLists();
enableTable();

on("click", "[role=tab]", (tab) => go({ stage: tab.dataset.stage }));
on("keydown", "[role=tab]", (tab, { key }) => {
  const next = { ArrowLeft: tab.previousElementSibling, ArrowRight: tab.nextElementSibling }[key];
  if (next instanceof HTMLElement) (next.focus(), next.click());
});
on("click", "[data-view]", (control) => go(JSON.parse(control.dataset.view ?? "{}")));
on("change", "[data-set]", ({ dataset, value }) => go({ [dataset.set ?? ""]: dataset.set === "block" ? Number(value) : value }));
on("click", "[data-line-of]", ({ dataset }) => getSelection()?.isCollapsed === false || go({ node: dataset.lineOf }));
on("click", ".node .more", (badge) => {
  const node = badge.closest(".node")?.getAttribute("data-node") ?? "";
  if (file) (canvas.select(node), showInText(node));
  else go({ centre: node, node });
});
on("keydown", "html", (_, event) => {
  const by = { n: 1, p: -1 }[event.key];
  if (by && !event.ctrlKey && !event.metaKey && !(event.target instanceof HTMLSelectElement)) stepChange(by);
});
on("click", "[data-do=zoom-in]", () => canvas.camera.zoom(1.25));
on("click", "[data-do=zoom-out]", () => canvas.camera.zoom(0.8));
on("click", "[data-do=fit]", () => canvas.camera.fit());

// The two messages between the panel and its host, which docs/sharing.md promises.
const reportHeight = () => parent.postMessage({ type: "isel-explorer:height", height: Math.ceil(document.body.offsetHeight) }, "*");
new ResizeObserver(reportHeight).observe(document.body);
reportHeight(); // observers sleep while the frame is scrolled out of sight
addEventListener("message", ({ source, data }) => {
  if (source === parent && data?.type === "isel-explorer:theme") document.documentElement.dataset.theme = data.theme === "dark" ? "dark" : "light";
});
