// What the views are built from.

import { setAdvice } from "./advice.js";
import { button, enable } from "./controls.js";
import { h, newId, setSentence, setText } from "./dom.js";
import { ask } from "./gateway.js";
import { icon } from "./icons.js";
import { newNote } from "./notes.js";
import { failureOf, latest, onAny } from "./store.js";

/** @import { Child } from "./dom.js" */
/** @import { Icon } from "./icons.js" */
/** @import { Feeds, Line, ServiceName } from "./types.js" */

/**
 * A titled part of a view, which greys out while its feed fails.
 * @param {string} title
 * @param {{ feed: keyof Feeds, service?: ServiceName, isInner?: boolean }} source
 * @param {Child[]} children
 */
export function section(title, { feed, service, isInner }, ...children) {
  const [id, why, note] = [newId(), h("p"), newNote(() => Boolean(failureOf(feed)))];
  const start = button({ label: "Start it" }, note, () => ask("start"));
  const outage = h("div", { class: "outage", hidden: "" }, why, start, note);
  const body = h("div", { class: "body", role: "group", hidden: "" }, ...children);
  const waiting = h("p", "loading", "Asking…");
  onAny(service ? [feed, service] : [feed], () => {
    const [failure, status] = [failureOf(feed), service && latest(service)];
    setAdvice(why, failure ?? "");
    outage.hidden = !failure;
    start.hidden = !status || status.up || status.place !== "here" || Boolean(status.problem);
    body.hidden &&= latest(feed) === undefined;
    waiting.hidden = !body.hidden || Boolean(failure);
    enable(body, !failure);
  });
  const heading = h(isInner ? "h3" : "h2", { id }, title);
  return h("section", { "aria-labelledby": id }, heading, outage, waiting, body);
}

/**
 * What stands where there is nothing yet, and says how to get something.
 * @param {Icon} drawing
 * @param {string} headline
 * @param {string} advice
 */
export function empty(drawing, headline, advice) {
  return h("div", "empty", icon(drawing), h("strong", {}, headline), setSentence(h("p"), advice));
}

/** @typedef {"good" | "busy" | "attention" | "bad" | "plain"} Tone */

export function newBadge() {
  const element = h("span", "badge");
  /** @type {(words: string, tone: Tone) => void} */
  const show = (words, tone) => {
    setText(element, words);
    element.dataset.tone = tone;
  };
  return { element, show };
}

/** Words, of which any that were not heard are marked. */
export function newWords() {
  const [heard, mark, unheard] = [h("span"), h("span", "cut-mark"), h("span", "unheard")];
  const element = h("p", { class: "words", dir: "auto" }, heard, mark, unheard);
  /** @param {Line} line */
  const show = (line) => {
    const isCut = ["cut", "failed"].includes(line.delivery) && Boolean(line.heard && line.unheard);
    const chime = line.chime && !line.unheard ? `A chime: ${line.chime.replace("-", " ")}` : "";
    element.dataset.delivery = line.delivery;
    setText(heard, line.heard || chime);
    setText(mark, isCut ? " not heard" : "");
    setText(unheard, line.unheard);
  };
  return { element, show };
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function view(title, ...children) {
  return h(
    "div",
    { class: "view", "data-name": title },
    h("h1", { tabindex: "-1" }, title),
    ...children,
  );
}
