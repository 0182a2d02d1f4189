// The page's shortcuts.

import { byId, first } from "./dom.js";

/** @type {Record<string, [action: string, value?: string]>} */
const keys = {
  j: ["next-stage"],
  k: ["previous-stage"],
  J: ["next-function"],
  K: ["previous-function"],
  "]": ["next-block"],
  "[": ["previous-block"],
  ".": ["next-step"],
  ",": ["previous-step"],
  1: ["stage", "initial"],
  2: ["stage", "legalized"],
  3: ["stage", "trace"],
  4: ["stage", "selected"],
  5: ["stage", "asm"],
  n: ["next-change"],
  p: ["previous-change"],
  g: ["form"],
  r: ["stepping"],
  v: ["pressure"],
  P: ["peak"],
  d: ["layout"],
  "/": ["search"],
  "+": ["zoom-in"],
  "=": ["zoom-in"],
  "-": ["zoom-out"],
  f: ["fit"],
  x: ["expand"],
  s: ["share"],
  e: ["line"],
  m: ["features"],
  c: ["focus", "[data-set='input.cpu']"],
  b: ["compare"],
  o: ["palette"],
  t: ["full-text"],
  w: ["focus", "#why .facts"],
  i: ["focus", "#inspector .facts"],
  "{": ["fold-left"],
  "}": ["fold-right"],
  "?": ["keys"],
  Escape: ["deselect"],
};

/** It takes the arrow keys that nothing else has a use for. */
const stageView = () => first(byId("canvas"), "[tabindex]");

/** @param {(action: string, value: string) => void} act */
export function enableKeys(act) {
  // In the capture phase, so that it works in the editor too.
  addEventListener("keydown", (event) => {
    if (event.key !== "k" || !(event.ctrlKey || event.metaKey) || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    if (!first(document, "dialog[open]")) act("palette", "");
  }, true);
  document.addEventListener("keydown", (event) => {
    const { target, key, shiftKey } = event;
    if (event.defaultPrevented || event.metaKey || (event.ctrlKey && !event.altKey) || first(document, "dialog[open], :popover-open")) return;
    if (target instanceof HTMLElement && target.matches("textarea, select, [contenteditable], input:not([type=checkbox], [type=range])")) {
      if (key !== "Escape") return;
      event.preventDefault(); // which would empty a filter, unknown to its list
      (stageView() ?? byId("search")).focus();
    } else if (target instanceof HTMLElement && target.matches("body, header button, .bar button") && key.startsWith("Arrow") && !event.altKey) {
      event.preventDefault();
      stageView()?.focus();
      stageView()?.dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey, bubbles: true }));
    } else if (Object.hasOwn(keys, key)) {
      event.preventDefault();
      const [action, value = ""] = keys[key];
      act(action, value);
    }
  });
}
