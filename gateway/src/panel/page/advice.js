// Sentences that may name a command, with a link to where this page does the same.

import { h, rows, setSentence } from "./dom.js";
import { latest } from "./store.js";

/** @type {[RegExp, string][]} */
const PLACES = [
  [/^vox config (?:un)?set (?:--\w+ )?([\w.]+).*/, "#settings/$1"],
  [/^vox (voiceprint|phone) .*/, "#settings/$1"],
  [/^vox (daemon (re)?start|doctor)$/, "#health"],
];

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/** @param {string} code */
function placeOf(code) {
  const [pattern, place] = PLACES.find(([it]) => it.test(code)) ?? [];
  if (pattern && place) return code.replace(pattern, place);
  const isSetting = latest("settings")?.settings.some((it) => it.name === code);
  return isSetting ? `#settings/${code}` : undefined;
}

/**
 * @template {Element} E
 * @param {E} element
 * @param {string} sentence
 */
export function setAdvice(element, sentence) {
  if (shown.get(element) === sentence) return element;
  shown.set(element, sentence);
  element.replaceChildren();
  setSentence(element, sentence);
  const codes = Array.from(element.querySelectorAll("code"), (it) => it.textContent);
  const href = codes.map(placeOf).find(Boolean);
  const words = href === "#health" ? "Open Health" : "Open in Settings";
  if (href) element.append(" ", h("a", { href }, words));
  return element;
}

/**
 * A list of them.
 * @param {string} kind Its class.
 */
export function sentences(kind) {
  const element = h("ul", kind);
  const show = rows(element, String, (/** @type {string} */ sentence) => ({
    element: setAdvice(h("li"), sentence),
    update() {},
  }));
  return { element, show: (/** @type {string[]} */ all) => show([...new Set(all)]) };
}
