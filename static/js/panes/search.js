// Finds text in the stage: nodes in a graph, lines in a listing.

import { all, byId, classify, first, on } from "../app/dom.js";

/** How long typing must pause before the server is asked, in milliseconds. */
const pause = 150;

/**
 * @param {import("../graph/canvas.js").Canvas} canvas
 * @param {(text: string) => void} searchUnseen has the server look in the part of a graph that is not drawn
 * @returns {() => void} marks the matches again, after the stage has changed
 */
export function enableSearch(canvas, searchUnseen) {
  const [field, stage] = [byId("search", HTMLInputElement), byId("stage-body")];
  /** @type {HTMLElement[]} */
  let matches = [];
  let [current, timer] = [0, 0];
  /** The match that is being fetched. */
  let awaited = "";

  function mark() {
    const wanted = field.value.trim().toLowerCase();
    matches = wanted ? all(stage, ".node, .chunk > div").filter((element) => element.textContent?.toLowerCase().includes(wanted)) : [];
    const arrived = matches.findIndex((match) => match.dataset.node === awaited);
    current = arrived < 0 ? Math.min(current, Math.max(matches.length - 1, 0)) : arrived;
    classify(stage, "found", matches);
    classify(stage, "current", matches.slice(current, current + 1));
    byId("matches").textContent = wanted && (matches.length ? `${current + 1} of ${matches.length}` : first(stage, ".more") ? "none here" : "no match");
    if (arrived < 0) return;
    awaited = "";
    canvas.revealToRead(matches[current]);
  }

  /** @param {number} index */
  function go(index) {
    current = index;
    mark();
    if (matches[current]) canvas.revealToRead(matches[current]);
  }

  field.addEventListener("input", () => {
    go(0);
    clearTimeout(timer);
    timer = setTimeout(() => searchUnseen(field.value.trim()), pause);
  });
  field.addEventListener("keydown", ({ key, shiftKey }) => {
    if (key !== "Enter") return;
    const unseen = first(stage, "#unseen");
    if (unseen && !shiftKey && current >= matches.length - 1) unseen.click();
    else if (matches.length) go((current + (shiftKey ? matches.length - 1 : 1)) % matches.length);
  });
  on("click", "#unseen", ({ value }) => (awaited = value));
  return mark;
}
