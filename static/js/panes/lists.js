// A list with data-list is one stop of the Tab key. It hands the focus to a member, and arrows do the rest.

import { all, on } from "../app/dom.js";

/** @param {Element} list */
const membersOf = (list) => all(list, "[tabindex='-1']").filter((member) => !member.closest("[hidden]"));

export function enableLists() {
  on("focusin", "[data-list]", (list, { target, relatedTarget }) => {
    if (target !== list || !list.matches(":focus-visible") || (relatedTarget instanceof Node && list.contains(relatedTarget))) return;
    const members = membersOf(list);
    (members.find((member) => member.ariaCurrent === "true") ?? members[0])?.focus();
  });
  on("keydown", "[data-list]", (list, event) => {
    // The browser then goes on from the list itself, to what comes before it.
    if (event.key === "Tab" && event.shiftKey) list.focus({ preventScroll: true });
    const by = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity }[event.key];
    if (!by || event.altKey) return;
    event.preventDefault();
    const members = membersOf(list);
    const at = members.findIndex((member) => member === event.target);
    members[Math.max(0, Math.min(members.length - 1, at + by))]?.focus();
  });
}
