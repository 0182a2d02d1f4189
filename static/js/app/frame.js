// The sizes of the panes, which are folded away, and the theme. They are this browser's, not the state's.

import { all, byId, on } from "./dom.js";

const storageKey = "isel-explorer frame";
/** @type {{sizes: Record<string, number>, folded: string[], theme?: string, knowsTip?: boolean}} */
const frame = { sizes: {}, folded: [], ...JSON.parse(localStorage.getItem(storageKey) ?? "{}") };

function apply() {
  const root = document.documentElement;
  for (const splitter of all(document, "[data-splits]")) {
    const name = splitter.dataset.splits ?? "";
    root.style.setProperty(`--${name}`, name in frame.sizes ? `${frame.sizes[name]}%` : null);
  }
  for (const side of ["left", "right"]) document.body.classList.toggle(`fold-${side}`, frame.folded.includes(side));
  if (frame.theme) root.dataset.theme = frame.theme;
  for (const splitter of all(document, "[data-splits]")) splitter.ariaValueNow = String(Math.round(shareOf(splitter)));
  localStorage.setItem(storageKey, JSON.stringify(frame));
}

/**
 * Returns the size of the pane that a splitter resizes, as a percentage of its parent.
 * @param {HTMLElement} splitter
 */
function shareOf(splitter) {
  const pane = byId(splitter.dataset.splits ?? "");
  const side = splitter.ariaOrientation === "vertical" ? "clientWidth" : "clientHeight";
  return (100 * pane[side]) / (pane.parentElement?.[side] || 1);
}

/**
 * @param {HTMLElement} splitter
 * @param {number} share
 */
function resize(splitter, share) {
  frame.sizes[splitter.dataset.splits ?? ""] = Math.min(92, Math.max(5, share));
  apply();
}

/**
 * @param {string} side
 * @param {boolean} [away]
 */
export function fold(side, away = !frame.folded.includes(side)) {
  frame.folded = [...frame.folded.filter((other) => other !== side), ...(away ? [side] : [])];
  apply();
}

/**
 * Opens or closes a pane of the right column that takes room only when it is asked for, or has something to show.
 * @param {"diff" | "remarks"} id
 * @param {boolean} [isWanted]
 */
export function ask(id, isWanted = frame.folded.includes("right") || !byId(id).classList.contains("asked")) {
  byId(id).classList.toggle("asked", isWanted);
  for (const button of all(document, `[aria-controls=${id}]`)) button.ariaExpanded = String(isWanted);
  fold("right", frame.folded.includes("right") && !isWanted);
}

/** Leaves the tip out of later visits. Taking it away at once would move the page under the pointer. */
export function retireTip() {
  if (frame.knowsTip) return;
  frame.knowsTip = true;
  apply();
}

export function flipTheme() {
  const dark = frame.theme ? frame.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  frame.theme = dark ? "light" : "dark";
  apply();
}

export function enableFrame() {
  byId("tip").hidden = Boolean(frame.knowsTip);
  on("click", "[data-do=dismiss-tip]", () => {
    byId("tip").hidden = true;
    retireTip();
  });
  on("pointerdown", "[data-splits]", (splitter, event) => {
    event.preventDefault();
    splitter.setPointerCapture(event.pointerId);
  });
  on("pointermove", "[data-splits]", (splitter, event) => {
    const room = splitter.parentElement?.getBoundingClientRect();
    if (!room || !splitter.hasPointerCapture(event.pointerId)) return;
    const share = 100 * (splitter.ariaOrientation === "vertical" ? (event.x - room.left) / room.width : (event.y - room.top) / room.height);
    resize(splitter, splitter.dataset.splits === "right" ? 100 - share : share);
  });
  on("keydown", "[data-splits]", (splitter, event) => {
    const step = { ArrowLeft: -2, ArrowUp: -2, ArrowRight: 2, ArrowDown: 2 }[event.key];
    if (step) resize(splitter, shareOf(splitter) + (splitter.dataset.splits === "right" ? -step : step));
  });
  on("dblclick", "[data-splits]", (splitter) => {
    delete frame.sizes[splitter.dataset.splits ?? ""];
    apply();
  });
  apply();
}
