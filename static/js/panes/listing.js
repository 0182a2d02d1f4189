// Colours listings as they scroll into sight, and lights a value's mentions in them.

import { all, classify } from "../app/dom.js";
import { plotGutter } from "./gutter.js";
import { tokens } from "./syntax.js";

/** @type {string[]} the selected value, or a register and those that overlap it */
let lit = [];
/** @type {WeakSet<Element>} */
const coloured = new WeakSet();

const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting) colour(target);
    }
  },
  { rootMargin: "400px" },
);

/** Finds the page's new listings. Each one's first lines are coloured before they are painted. */
export function colourListings() {
  watcher.disconnect();
  plotGutter();
  for (const chunk of all(document, "[data-language] :is(.chunk, .node.block)")) {
    if (coloured.has(chunk)) continue;
    const isFirst = !chunk.previousElementSibling && !chunk.closest(".batch")?.previousElementSibling;
    if (isFirst && !chunk.closest("details:not([open])")) colour(chunk);
    else watcher.observe(chunk);
  }
}

/** @param {Element} chunk */
function colour(chunk) {
  watcher.unobserve(chunk);
  coloured.add(chunk);
  const language = chunk.closest("[data-language]")?.getAttribute("data-language") ?? "";
  for (const line of all(chunk, ":scope > div, text.code")) colourLine(line, language);
  if (chunk.closest("#canvas")) lightTokens(chunk);
}

/**
 * Wraps tokens in place, so that the marks a diff has put in the line stay.
 * @param {Element} line
 * @param {string} language
 */
function colourLine(line, language) {
  // A block in a graph has lost the indentation that tells an opcode from a label.
  const indent = line instanceof SVGElement ? " " : "";
  const found = tokens(language, indent + line.textContent);
  const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
  /** @type {Text[]} */
  const texts = [];
  while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
  let start = indent.length;
  for (const text of texts) {
    /** @type {(string | Element)[]} */
    const parts = [];
    let done = 0;
    for (const token of found) {
      const [from, to] = [Math.max(token.from - start, 0), Math.min(token.to - start, text.length)];
      if (from >= to) continue;
      const span = document.createElementNS(line.namespaceURI, indent ? "tspan" : "span");
      span.setAttribute("class", `tok-${token.kind}`);
      span.textContent = text.data.slice(from, to);
      parts.push(text.data.slice(done, from), span);
      done = to;
    }
    start += text.length;
    text.replaceWith(...parts, text.data.slice(done));
  }
}

/** @param {Element} root */
function lightTokens(root) {
  for (const token of all(root, ".tok-value")) token.classList.toggle("selected", lit.includes(token.textContent ?? ""));
}

/**
 * Lights the lines that define and use a value.
 * @param {Element} root
 * @param {string} value such as "%12" or "t7"; empty for none
  * @param {{registers?: string[], definitions?: number[]}} known what the server says of a physical register
 * @returns {HTMLElement | undefined} the first line that defines it
 */
export function lightValue(root, value, { registers, definitions: defining = [] }) {
  lit = value ? (registers ?? [value]) : [];
  const language = root.querySelector("[data-language]")?.getAttribute("data-language") ?? "";
  /** @type {HTMLElement[][]} */
  const [definitions, uses] = [[], []];
  for (const line of value ? all(root, ".chunk > div:not(.before)") : []) {
    const text = line.textContent ?? "";
    const mention = lit.some((name) => text.includes(name)) && tokens(language, text).find((t) => t.kind === "value" && lit.includes(text.slice(t.from, t.to)));
    if (!mention) continue;
    const defines = registers ? defining.includes(Number(line.dataset.n)) : mention.from < text.indexOf(" = ");
    (defines ? definitions : uses).push(line);
  }
  for (const listing of all(root, ".listing")) {
    classify(listing, "selected", []);
    classify(listing, "related", []);
  }
  for (const line of definitions) line.classList.add("selected");
  for (const line of uses) line.classList.add("related");
  lightTokens(root);
  return definitions[0];
}
