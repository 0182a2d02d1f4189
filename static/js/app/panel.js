// The read-only panel: embedded in another page, or opened as a file that holds every view.

import { Canvas } from "../graph/canvas.js";
import { all, byId, first, on } from "./dom.js";
import { enableLists } from "../panes/lists.js";

/**
 * @typedef {{func: string, stage: string, block: number}} Place
 * @typedef {{navigation: Node[], view: Node[], stage: string}} Parts
 * @typedef {{name: string, navigation: number, views: Record<string, number[]>}} FileFunction
 */

const main = byId("canvas");
const picker = (/** @type {string} */ name) => /** @type {HTMLSelectElement | null} */ (first(document, `[data-set=${name}]`));
/** @type {FileFunction[] | undefined} */
const file = JSON.parse(document.getElementById("file")?.textContent ?? "{}").functions;
/** @type {Place} */
let place = { func: picker("func")?.value ?? file?.[0]?.name ?? "", stage: picker("stage")?.value ?? "", block: Number(picker("block")?.value ?? 0) };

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
async function fromServer({ func, stage, block }) {
  const reply = await fetch(`?${new URLSearchParams({ func, stage, block: String(block) })}`);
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
  for (const [name, value] of Object.entries(place)) {
    const control = picker(name);
    if (control) control.value = String(value);
  }
  picker("block")?.toggleAttribute("hidden", !first(main, "[data-has-blocks]"));
}

let shownFunction = place.func;

/** @param {Partial<Place> & {node?: string}} change */
async function go({ func = place.func, stage = place.stage, block = func === place.func ? place.block : 0, node }) {
  if (func !== place.func || stage !== place.stage || block !== place.block) {
    const wanted = (place = { func, stage, block });
    try {
      const parts = file ? fromFile(file, wanted) : await fromServer(wanted);
      if (wanted !== place) return;
      if (func !== shownFunction) byId("stages").replaceChildren(...parts.navigation);
      [shownFunction, place.stage] = [func, parts.stage];
      canvas.update(() => main.replaceChildren(...parts.view));
    } catch (error) {
      const note = Object.assign(document.createElement("p"), { className: "empty", textContent: `This view cannot be shown. ${/** @type {Error} */ (error).message}` });
      main.replaceChildren(note);
    }
    markPlace();
  }
  if (node !== undefined) canvas.select(node);
}

const canvas = new Canvas(main, (node) => go({ node }), parent !== window);
canvas.update(() => canvas.select(main.dataset.node ?? ""));
markPlace();
enableLists();

on("click", "[role=tab]", (tab) => go({ stage: tab.dataset.stage }));
on("keydown", "[role=tab]", (tab, { key }) => {
  const next = { ArrowLeft: tab.previousElementSibling, ArrowRight: tab.nextElementSibling }[key];
  if (next instanceof HTMLElement) (next.focus(), next.click());
});
on("click", "[data-view]", (control) => go(JSON.parse(control.dataset.view ?? "{}")));
on("change", "[data-set]", ({ dataset, value }) => go({ [dataset.set ?? ""]: dataset.set === "block" ? Number(value) : value }));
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
