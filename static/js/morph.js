// Updates a pane in place, so that focus, scroll and open details survive.

/**
 * @param {Element} pane
 * @param {string} html rendered by the server
 */
export function morph(pane, html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  morphChildren(pane, template.content);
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
  if (old.isEqualNode(next) && !old.matches("select, input") && !disagrees(old)) return;
  // Nothing in these takes focus, and they can be huge.
  if (next.matches("svg, .chunk")) {
    old.replaceWith(next);
    return;
  }
  for (const { name } of [...old.attributes]) {
    if (!next.hasAttribute(name) && name !== "open" && !(name === "hidden" && old.matches(".feature"))) old.removeAttribute(name);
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
const disagrees = (element) => element.querySelector("select, [type=range], [type=text], :checked:not([checked]), [checked]:not(:checked)") !== null;
