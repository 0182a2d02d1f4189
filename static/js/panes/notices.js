// Decides which notices are in sight. The others wait behind their count.

import { all, byId, on } from "../app/dom.js";

/** So many lines may stand above the stage, until the user asks for all. */
const mostInSight = 2;

/**
 * @param {import("../app/store.js").Store} store
 * @param {import("./panes.js").Panes} panes
 */
export function enableNotices(store, panes) {
  const [pane, counter] = [byId("notices"), byId("notice-count")];
  /** @type {Set<string>} by their text */
  const dismissed = new Set();
  /** An error that goes and comes again is news. */
  let errors = /** @type {string[]} */ ([]);
  let showsAll = false;

  function arrange() {
    const notices = all(pane, ".notice.line");
    const present = all(pane, ".notice.line.error").map((notice) => notice.textContent ?? "");
    for (const text of errors) if (!present.includes(text)) dismissed.delete(text);
    errors = present;
    const waiting = notices.filter((notice) => !dismissed.has(notice.textContent ?? ""));
    showsAll &&= notices.length > 0;
    const inSight = showsAll ? notices : waiting.slice(0, mostInSight);
    for (const notice of notices) notice.hidden = !inSight.includes(notice);
    counter.hidden = notices.length === 0;
    counter.className = ["error", "warning"].find((severity) => notices.some((notice) => notice.classList.contains(severity))) ?? "note";
    counter.textContent = String(notices.length);
    counter.ariaLabel = counter.title = notices.length === 1 ? "1 notice" : `${notices.length} notices`;
    counter.ariaExpanded = String(showsAll);
  }

  /** @param {boolean} isWanted */
  function showAll(isWanted) {
    showsAll = isWanted;
    for (const details of all(pane, ".notice.line > details")) details.toggleAttribute("open", isWanted);
    arrange();
  }

  panes.register("notices", { patched: arrange });
  on("click", "[data-do=notices]", () => showAll(!showsAll));
  on("click", "[data-do=dismiss]", (button) => {
    dismissed.add(button.closest(".notice")?.textContent ?? "");
    showAll(false);
    counter.focus();
  });
  store.subscribe((cause) => {
    if (cause !== "open") return;
    dismissed.clear();
    showAll(false);
  });
}
