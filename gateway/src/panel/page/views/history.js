// What was said, newest first.

import { setAdvice } from "../advice.js";
import { button, searchBox } from "../controls.js";
import { h, rows, setText } from "../dom.js";
import { ask } from "../gateway.js";
import { newNote } from "../notes.js";
import { empty, newBadge, newWords, section, view } from "../pieces.js";
import { latest, on } from "../store.js";
import { clock, dotted } from "../words.js";

/** @import { Line } from "../types.js" */

/** @type {Record<Line["delivery"], [string, import("../pieces.js").Tone]>} */
const FATES = {
  queued: ["Waiting", "plain"],
  playing: ["Speaking", "busy"],
  heard: ["Heard", "good"],
  cut: ["Cut short", "attention"],
  deduped: ["Skipped as a repeat", "plain"],
  dropped: ["Dropped", "plain"],
  failed: ["Failed", "bad"],
};

/** @typedef {{ line: Line, whole?: string, isOpen: boolean }} Shown */

export function history() {
  const [list, hint] = [h("ul", "card list"), h("p", { class: "hint", role: "status" })];
  const none = empty(
    "history",
    "Nothing has been said yet",
    'Try `vox say "Hello"`. What agents say is kept here too, with what became of it.',
  );
  /** @type {Record<string, string>} By id. A long text comes whole only when it is wanted. */
  let wholes = {};
  /** @type {Set<string>} */
  const opened = new Set();
  let askedAbout = "";
  const fetchWholes = async () => {
    wholes = await ask("whole_texts");
    redraw();
  };
  const open = (/** @type {string} */ id) => {
    opened.add(id);
    return fetchWholes();
  };
  const show = rows(
    list,
    (/** @type {Shown} */ it) => it.line.id,
    ({ line }) => entry(line.id, open),
  );
  const redraw = () => {
    const [lines, matches] = [latest("history"), search.matcher()];
    if (!lines) return;
    const lacking = lines.filter((it) => "heard_length" in it && !wholes[it.id]).map((it) => it.id);
    if (!search.isEmpty() && lacking.length > 0 && askedAbout !== lacking.join()) {
      askedAbout = lacking.join();
      // The section says why, if synth is away.
      fetchWholes().catch(() => (askedAbout = ""));
    }
    const found = lines.flatMap((line) => {
      const [whole, rest] = [wholes[line.id], `${line.written ?? ""} ${line.project ?? ""}`];
      const isInSight = matches(`${line.heard}${line.unheard} ${rest}`);
      if (!isInSight && !(whole && matches(`${whole} ${rest}`))) return [];
      return [{ line, whole, isOpen: !isInSight || opened.has(line.id) }];
    });
    show(found.toReversed());
    none.hidden = lines.length > 0;
    search.element.hidden = !none.hidden;
    list.hidden = found.length === 0;
    setText(hint, lines.length > 0 && found.length === 0 ? "Nothing matches." : "");
  };
  const search = searchBox("Search what was written or said", redraw);
  on("history", redraw);
  const body = h("div", "stack tight", none, search.element, hint, list);
  return view(
    "History",
    section("The latest 200, newest first", { feed: "history", service: "synth" }, body),
  );
}

/**
 * @param {string} id
 * @param {(id: string) => Promise<void>} open
 * @returns {import("../dom.js").Row<Shown>}
 */
function entry(id, open) {
  const [words, badge] = [newWords(), newBadge()];
  const note = newNote(() => latest("history")?.findLast((it) => it.delivery === "heard")?.id);
  const [about, why] = [h("span", "about"), h("p", "why")];
  const replay = button({ label: "Replay", icon: "replay", look: "round" }, note, () =>
    ask("replay", { id }),
  );
  const more = button({ label: "Show all", look: "slight" }, note, () => open(id));
  const written = h("p", { class: "written", dir: "auto" });
  const spoken = h("div", "spoken", words.element, more);
  const folded = h("details", {}, h("summary", {}, "As it was said"));
  const heading = h("div", "row", badge.element, about);
  const account = h("div", "grow", heading, written, folded, why);
  /** @type {Shown?} */
  let shown = null;
  return {
    element: h("li", "entry", h("div", "head", account, replay), note),
    update(now) {
      const { line, whole, isOpen } = now;
      // While one is spoken, the others come round ten times a second.
      if (line === shown?.line && whole === shown.whole && isOpen === shown.isOpen) return;
      const [at, isWhole] = [line.heard_length, Boolean(isOpen && whole)];
      const split = whole && { heard: whole.slice(0, at), unheard: whole.slice(at) };
      words.show(isWhole && at !== undefined ? { ...line, ...split } : line);
      more.hidden = at === undefined || isWhole;
      setText(written, line.written);
      // The words for the ear matter to the eye only when some went unheard.
      folded.hidden = written.hidden = !line.written;
      if (line.delivery !== shown?.line.delivery) folded.open = line.delivery === "cut";
      folded.open ||= isOpen;
      const place = line.written ? folded : account;
      if (spoken.parentNode !== place) place.insertBefore(spoken, line.written ? null : folded);
      badge.show(...FATES[line.delivery]);
      setText(about, dotted(line.project, line.voice, clock(line.time)));
      setAdvice(why, [line.detail, line.fallback].filter(Boolean).join(" "));
      replay.hidden = !line.heard && !line.unheard;
      shown = now;
    },
  };
}
