// The Markdown that agents and summaries use. Only its marks are left out, and nothing is a link.

import { h, setText } from "./dom.js";

const FENCE = /^\s*```[\w+-]*\s*$/;
const HEADING = /^#{1,6} +(.*)/;
const ITEM = /^( *)(?:[-*+] +(?:\[([ xX])\] +)?|(\d+[.)]) +)(.*)/;

/** @type {WeakMap<Element, string>} */
const shown = new WeakMap();

/**
 * @param {HTMLElement} element
 * @param {string} text
 */
export function setMarkdown(element, text) {
  if (shown.get(element) === text) return;
  shown.set(element, text);
  element.classList.add("prose");
  element.replaceChildren();
  /** The paragraph, list or code that a line may go on. */
  let open = /** @type {HTMLElement?} */ (null);
  const begin = (/** @type {"p" | "ul" | "pre"} */ tag) => element.appendChild(h(tag));
  for (const line of text.split("\n")) {
    const [heading, item] = [HEADING.exec(line), ITEM.exec(line)];
    const within = open?.localName;
    if (FENCE.test(line)) {
      open = within === "pre" ? null : begin("pre");
    } else if (within === "pre") {
      open?.append(plain("span", `${line}\n`));
    } else if (heading || !line.trim()) {
      if (heading) element.append(h("p", "heading", ...inline(heading[1] ?? "")));
      open = null;
    } else if (item) {
      if (within !== "ul") open = begin("ul");
      open?.append(listItem(item));
    } else {
      if (within === "p") open?.append("\n");
      else open = begin("p");
      open?.append(...inline(line));
    }
  }
}

/** @param {RegExpExecArray} item */
function listItem([, indent = "", box, number, words = ""]) {
  const mark = number ?? (box ? (box === " " ? "☐" : "☑") : "•");
  const element = h("li", {}, h("span", {}, mark), " ", h("span", {}, ...inline(words)));
  element.style.setProperty("--depth", String(Math.min(indent.length >> 1, 4)));
  return element;
}

/**
 * @param {string} line
 * @returns {HTMLElement[]}
 */
function inline(line) {
  return line.split(/(`[^`]+`|\*\*[^*\s][^*]*\*\*)/).map((part, at) => {
    if (at % 2 === 0) return plain("span", part);
    if (part.startsWith("`")) return plain("code", part.slice(1, -1));
    return h("strong", {}, ...inline(part.slice(2, -2)));
  });
}

/** @type {(tag: "span" | "code", text: string) => HTMLElement} */
function plain(tag, text) {
  const element = h(tag);
  setText(element, text);
  return element;
}
