// What was said, newest first.

import { button, newNote, searchBox } from "../controls.js";
import { h, rows, setSentence, setText } from "../dom.js";
import { ask } from "../gateway.js";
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

export function history() {
  const [list, hint] = [h("ul", "card list"), h("p", { class: "hint", role: "status" })];
  const none = empty(
    "history",
    "Nothing has been said yet",
    'Try `vox say "Hello"`. What agents say is kept here too, with what became of it.',
  );
  const show = rows(list, (/** @type {Line} */ it) => it.id, entry);
  const redraw = () => {
    const [lines, matches] = [latest("history"), search.matcher()];
    if (!lines) return;
    const found = lines.filter((it) =>
      matches(`${it.heard}${it.unheard} ${it.written ?? ""} ${it.project ?? ""}`),
    );
    show(found.toReversed());
    none.hidden = lines.length > 0;
    search.element.hidden = !none.hidden;
    list.hidden = found.length === 0;
    setText(hint, lines.length > 0 && found.length === 0 ? "Nothing matches." : "");
  };
  const search = searchBox("Search what was said", redraw);
  on("history", redraw);
  const body = h("div", "stack tight", none, search.element, hint, list);
  return view(
    "History",
    section("The latest 200, newest first", { feed: "history", service: "synth" }, body),
  );
}

/**
 * @param {Line} first
 * @returns {import("../dom.js").Row<Line>}
 */
function entry({ id }) {
  const [words, badge, note] = [newWords(), newBadge(), newNote()];
  const [about, why] = [h("span", "about"), h("p", "why")];
  const replay = button({ label: "Replay", icon: "replay", look: "round" }, note, () =>
    ask("replay", { id }),
  );
  const written = h("p", { class: "question written", dir: "auto" });
  const heading = h("div", "row", badge.element, about);
  const account = h("div", "grow", heading, words.element, written, why);
  /** @type {Line?} */
  let shown = null;
  return {
    element: h("li", "entry", h("div", "head", account, replay), note),
    update(line) {
      // While one is spoken, the others come round ten times a second.
      if (line === shown) return;
      shown = line;
      words.show(line);
      setText(written, line.written);
      written.hidden = !line.written;
      badge.show(...FATES[line.delivery]);
      setText(about, dotted(line.project, line.voice, clock(line.time)));
      setSentence(why, [line.detail, line.fallback].filter(Boolean).join(" "));
      replay.hidden = !line.heard && !line.unheard;
    },
  };
}
