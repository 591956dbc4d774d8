// Making elements and changing them in place. Nothing here parses markup, so text stays text.

/** @typedef {Node | string | null | undefined | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string> | string} [attributes] Or just its class.
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  const named = typeof attributes === "string" ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(named)) element.setAttribute(name, value);
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * The same text again would drop a selection, and be read out again.
 * @param {Element} element
 * @param {string | null | undefined} text
 */
export function setText(element, text) {
  // An override of the direction could make a command read as another.
  const shown = (text ?? "").replace(/[\u202a-\u202e\u2066-\u2069]/g, "\ufffd");
  if (element.textContent !== shown) element.textContent = shown;
}

/**
 * For Vox's own sentences, in which backticks mark a command.
 * @template {Element} E
 * @param {E} element
 * @param {string | null | undefined} sentence
 */
export function setSentence(element, sentence) {
  const parts = (sentence ?? "").split(/`([^`]+)`/);
  if (element.textContent !== parts.join("")) {
    element.replaceChildren(...parts.map((part, at) => (at % 2 ? h("code", {}, part) : part)));
  }
  return element;
}

let ids = 0;

export function newId() {
  return `id-${++ids}`;
}

/**
 * @template T
 * @typedef {{ element: HTMLElement, update: (item: T) => void }} Row
 */

/**
 * Gives the function that makes `list` show these items. A row lasts as long as its key does.
 * @template T
 * @param {HTMLElement} list
 * @param {(item: T) => string | number} keyOf
 * @param {(item: T) => Row<T>} make
 * @returns {(items: T[]) => void}
 */
export function rows(list, keyOf, make) {
  /** @type {Map<string | number, Row<T>>} */
  let shown = new Map();
  return (items) => {
    const before = shown;
    shown = new Map();
    for (const item of items) {
      const row = before.get(keyOf(item)) ?? make(item);
      row.update(item);
      shown.set(keyOf(item), row);
    }
    for (const [key, row] of before) if (!shown.has(key)) row.element.remove();
    arrange(
      list,
      Array.from(shown.values(), (row) => row.element),
    );
  };
}

/**
 * An element loses the focus when it is moved, so the others move around the one that has it.
 * @param {HTMLElement} list
 * @param {HTMLElement[]} elements
 */
function arrange(list, elements) {
  let next = list.firstElementChild;
  for (const element of elements) {
    if (element === next || element.contains(document.activeElement)) {
      next = element.nextElementSibling;
    } else {
      list.insertBefore(element, next);
    }
  }
}
