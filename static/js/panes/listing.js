// Colours listings as they scroll into sight, and lights a value's mentions in them.

import { all, classify } from "../app/dom.js";
import { plotGutter } from "./gutter.js";
import { folds, tokens } from "./syntax.js";

/** @type {string[]} the selected value, or a register and those that overlap it */
let lit = [];

const watcher = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting) colour(target);
    }
  },
  { rootMargin: "400px", scrollMargin: "400px" },
);

/** Finds the page's new listings. Each one's first lines are coloured before they are painted. */
export function colourListings() {
  watcher.disconnect();
  plotGutter();
  for (const chunk of all(document, "[data-language] :is(.chunk, .node.block)")) {
    if (chunk.classList.contains("coloured")) continue;
    const isFirst = !chunk.previousElementSibling && !chunk.closest(".batch")?.previousElementSibling;
    if (isFirst && !chunk.closest("details:not([open])")) colour(chunk);
    else watcher.observe(chunk);
  }
}

/** @param {Element} chunk */
function colour(chunk) {
  watcher.unobserve(chunk);
  chunk.classList.add("coloured");
  const language = chunk.closest("[data-language]")?.getAttribute("data-language") ?? "";
  for (const line of all(chunk, ":scope > div, text.code")) colourLine(line, language);
  if (chunk.closest("#canvas")) lightTokens(chunk);
}

/**
 * @param {Element} line
 * @param {string} language
 */
function colourLine(line, language) {
  const text = line.textContent ?? "";
  if (line instanceof SVGElement) {
    // A block in a graph has lost the indentation that tells an opcode from a label.
    wrap(line, tokens(language, ` ${text}`).map(({ from, to, kind }) => ({ from: from - 1, to: to - 1, name: `tok-${kind}` })));
    return;
  }
  // A difference is never folded away.
  const marks = marksOf(line);
  wrap(line, folds(language, text).filter((fold) => !marks.some((mark) => mark.from < fold.to && fold.from < mark.to)));
  wrap(line, tokens(language, text).map((token) => ({ ...token, name: `tok-${token.kind}` })));
}

/** @param {Element} line that is not yet coloured */
function marksOf(line) {
  let to = 0;
  return [...line.childNodes].flatMap((node) => {
    const from = to;
    to += node.textContent?.length ?? 0;
    return node.nodeName === "MARK" ? [{ from, to }] : [];
  });
}

/**
 * Gives parts of a line a class, in place, so that the marks a diff has put in the line stay.
 * @param {Element} line
 * @param {{from: number, to: number, name: string}[]} spans in order
 */
function wrap(line, spans) {
  if (!spans.length) return;
  const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
  /** @type {Text[]} */
  const texts = [];
  while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
  let start = 0;
  for (const text of texts) {
    /** @type {(string | Element)[]} */
    const parts = [];
    let done = 0;
    for (const span of spans) {
      const [from, to] = [Math.max(span.from - start, 0), Math.min(span.to - start, text.length)];
      if (from >= to) continue;
      const element = document.createElementNS(line.namespaceURI, line instanceof SVGElement ? "tspan" : "span");
      element.setAttribute("class", span.name);
      element.textContent = text.data.slice(from, to);
      parts.push(text.data.slice(done, from), element);
      done = to;
    }
    start += text.length;
    text.replaceWith(...[...parts, text.data.slice(done)].filter(Boolean));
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
