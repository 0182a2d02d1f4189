// Typed access to the document.

/**
 * Returns an element that the page always has.
 * @template {Element} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [type]
 * @returns {T}
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!element || (type && !(element instanceof type))) throw new Error(`the page has no #${id}`);
  return /** @type {T} */ (/** @type {unknown} */ (element));
}

/**
 * @param {ParentNode} root
 * @param {string} selector
 * @returns {HTMLElement[]} or SVG elements, which have all that is used of these
 */
export const all = (root, selector) => [.../** @type {NodeListOf<HTMLElement>} */ (root.querySelectorAll(selector))];

/**
 * @param {ParentNode} root
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export const first = (root, selector) => root.querySelector(selector);

/**
 * Listens on every element that matches, now or later.
 * @template {keyof DocumentEventMap} K
 * @param {K} type
 * @param {string} selector
 * @param {(element: HTMLInputElement, event: DocumentEventMap[K]) => void} handle
 */
export function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target instanceof Element && event.target.closest(selector);
    if (element) handle(/** @type {HTMLInputElement} */ (element), event);
  });
}

/**
 * Takes a class from every element under root but the chosen ones, and gives it to those.
 * @param {ParentNode} root
 * @param {string} name
 * @param {Iterable<Element>} chosen
 */
export function classify(root, name, chosen) {
  for (const element of all(root, `.${name}`)) element.classList.remove(name);
  for (const element of chosen) element.classList.add(name);
}

/**
 * Scrolls an element's own pane, never the window: an embedded panel must not move its host.
 * @param {Element | null | undefined} element
 * @param {ScrollLogicalPosition} [block]
 */
export function scrollTo(element, block = "nearest") {
  let pane = element?.parentElement;
  while (pane && !/auto|scroll/.test(getComputedStyle(pane).overflowY)) pane = pane.parentElement;
  if (!element || !pane) return;
  // Out of sight, a part of a listing has a guessed height, which lines that wrap or fold away make wrong.
  for (const part of [element.closest(".batch"), element.closest(".chunk.full")]) if (part instanceof HTMLElement) part.style.contentVisibility = "visible";
  const [inner, outer] = [element.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (block === "start") pane.scrollTop += inner.top - outer.top;
  else if (inner.top >= outer.top && inner.bottom <= outer.bottom) return;
  else if (block === "center") pane.scrollTop += inner.top - outer.top - outer.height / 3;
  else pane.scrollTop += inner.top < outer.top ? inner.top - outer.top : inner.bottom - outer.bottom;
}
