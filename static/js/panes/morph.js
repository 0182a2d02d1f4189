// Updates a pane in place, so that focus, scroll and open details survive.

/** @type {Map<string, DocumentFragment>} by their HTML; each is used once */
const prepared = new Map();

/** @param {string} html rendered by the server */
export function parse(html) {
  const ready = prepared.get(html);
  if (ready && prepared.delete(html)) return ready;
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

/**
 * Returns the places of the parts that must be patched, or nothing if the pane must be patched whole.
 * @param {string[]} parts
 * @param {string[]} shown
 */
const changedParts = (parts, shown) => (parts.length > 1 && parts.length === shown.length ? [...parts.keys()].filter((i) => parts[i] !== shown[i]) : undefined);

/**
 * Does the parsing of a morph that is about to come, and returns what it made.
 * @param {string} html
 */
export function prepare(html) {
  const fragment = new DocumentFragment(); // of this document, so that adopting the elements is done too
  fragment.append(parse(html));
  prepared.set(html, fragment);
  return fragment;
}

/**
 * @param {string} html
 * @param {DocumentFragment} fragment what it parses to
 */
export const offerPrepared = (html, fragment) => prepared.set(html, fragment);

export const forgetPrepared = () => prepared.clear();

/**
 * @param {Element} pane
 * @param {string[]} parts its HTML; if there are several, each is one element
 * @param {string[]} shown the parts that it has now
 */
export function morph(pane, parts, shown) {
  const changed = changedParts(parts, shown);
  if (!changed) morphChildren(pane, parse(parts.join("")));
  for (const i of changed ?? []) morphElement(pane.children[i], parse(parts[i]).children[0]);
}

/**
 * @param {Node} old
 * @param {Node} next
 */
function morphChildren(old, next) {
  const wanted = [...next.childNodes];
  wanted.forEach((child, i) => {
    const present = old.childNodes[i];
    if (!present) old.appendChild(child);
    else if (present.nodeName !== child.nodeName) present.replaceWith(child);
    else if (present instanceof Element && child instanceof Element) morphElement(present, child);
    else if (present.nodeValue !== child.nodeValue) present.nodeValue = child.nodeValue;
  });
  while (old.childNodes.length > wanted.length) old.lastChild?.remove();
}

/**
 * @param {Element} old
 * @param {Element} next
 */
function morphElement(old, next) {
  // Comparing is far quicker than walking, but does not see what the user has done to a control.
  if (old.isEqualNode(next) && !mayDisagree(old)) return;
  // Nothing in these takes focus, and they can be huge.
  if (next.matches("svg, .chunk")) {
    old.replaceWith(next);
    return;
  }
  for (const { name } of [...old.attributes]) {
    if (!next.hasAttribute(name) && name !== "open" && !(name === "hidden" && old.matches(".feature, [role=option]"))) old.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  const value = next instanceof HTMLSelectElement || next instanceof HTMLInputElement ? next.value : "";
  morphChildren(old, next);
  if (old instanceof HTMLSelectElement) old.value = value;
  if (old instanceof HTMLInputElement) {
    if (old.type === "checkbox") old.checked = old.defaultChecked;
    else if (!old.matches(":active, [type=text]:focus, [type=search], [type=radio]")) old.value = value;
  }
}

/** @param {Element} element */
const mayDisagree = (element) => element.localName === "select" || element.localName === "input" || (element.childElementCount > 0 && element.querySelector("select, input") !== null);
