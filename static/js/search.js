// Finds text in the stage: nodes in a graph, lines in a listing.

import { all, byId, classify } from "./dom.js";

/**
 * @param {import("./canvas.js").Canvas} canvas
 * @returns {() => void} marks the matches again, after the stage has changed
 */
export function enableSearch(canvas) {
  const [field, stage] = [byId("search", HTMLInputElement), byId("stage-body")];
  /** @type {HTMLElement[]} */
  let matches = [];
  let current = 0;

  function mark() {
    const wanted = field.value.trim().toLowerCase();
    matches = wanted ? all(stage, ".node, .chunk > div").filter((element) => element.textContent?.toLowerCase().includes(wanted)) : [];
    current = Math.min(current, Math.max(matches.length - 1, 0));
    classify(stage, "found", matches);
    classify(stage, "current", matches.slice(current, current + 1));
    byId("matches").textContent = wanted && (matches.length ? `${current + 1} of ${matches.length}` : "no match");
  }

  /** @param {number} index */
  function go(index) {
    current = index;
    mark();
    if (matches[current]) canvas.reveal(matches[current]);
  }

  field.addEventListener("input", () => go(0));
  field.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && matches.length) go((current + (event.shiftKey ? matches.length - 1 : 1)) % matches.length);
  });
  return mark;
}
