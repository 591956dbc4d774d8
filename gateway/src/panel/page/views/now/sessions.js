// The inbox: a card for each session, the most pressing first.

import { sentences } from "../../advice.js";
import { enable } from "../../controls.js";
import { h, rows } from "../../dom.js";
import { empty, section } from "../../pieces.js";
import { latest, on, onAny } from "../../store.js";
import { card, voiceNames } from "./card.js";

/** @import { Shown } from "./card.js" */

const ORDER = ["waiting", "working", "idle", "ended"];
const AGE_EVERY_MS = 20_000;
/** Longer than a double click, and than it takes to see that something has moved. */
const SETTLE_MS = 600;

export function sessions() {
  const [list, problems] = [h("ul", "cards"), sentences("problems")];
  const none = empty(
    "agent",
    "No agents yet",
    "Run `vox install` once and `vox enable` in a repo. Agents that you start there appear here.",
  );
  /** @type {Map<string, Shown>} Those whose box holds unsent words. */
  const drafts = new Map();
  const show = rows(list, keyOf, () => card((it, has) => keepDraft(drafts, it, has)));
  const holdMoved = holdingMoved(list);
  const redraw = () => {
    const now = latest("sessions");
    if (!now) return;
    /** @type {Shown[]} */
    const all = now.sessions
      .map((it) => ({ ...it, agent: latest("launched")?.find(({ id }) => id === it.launch) }))
      .filter((it) => it.agent?.state !== "ended");
    for (const died of now.died) all.push({ ...died, state: "ended" });
    const boxes = latest("boxes");
    all.push(...(boxes?.sessions ?? []));
    const ended = [...drafts.values()]
      .filter((draft) => !all.some((it) => keyOf(it) === keyOf(draft)))
      .map(asEnded);
    show([...all, ...ended].toSorted((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state)));
    none.hidden = all.length + ended.length > 0;
    problems.show([...now.problems, ...(boxes?.problems ?? [])]);
    holdMoved();
  };
  on("synth", () => voiceNames.clear());
  onAny(["sessions", "boxes", "launched", "synth"], redraw);
  setInterval(redraw, AGE_EVERY_MS);
  new ResizeObserver(holdMoved).observe(list);
  return section(
    "Agents",
    { feed: "sessions", service: "conversation" },
    problems.element,
    none,
    list,
  );
}

/**
 * A variant passes to the next session, and a draft must not pass with it.
 * @param {Shown} session
 */
const keyOf = (session) => session.id;

/** @type {(session: Shown) => Shown} */
const asEnded = (session) => ({ ...session, state: "ended", since: null, requests: [] });

/**
 * @param {Map<string, Shown>} drafts
 * @param {Shown} session
 * @param {boolean} hasDraft
 */
function keepDraft(drafts, session, hasDraft) {
  if (hasDraft) drafts.set(keyOf(session), session);
  else drafts.delete(keyOf(session));
}

/**
 * Gives the function that greys out, for a moment, each answer that has appeared or moved.
 * It may be under a pointer that was aimed at another.
 * @param {HTMLElement} list
 */
function holdingMoved(list) {
  /** @type {WeakMap<Element, { place: string, timer: number }>} */
  const seen = new WeakMap();
  return () => {
    for (const answer of list.querySelectorAll(".answer")) {
      const { top, left } = answer.getBoundingClientRect();
      const place = `${Math.round(top + scrollY)} ${Math.round(left + scrollX)}`;
      if (seen.get(answer)?.place === place) continue;
      clearTimeout(seen.get(answer)?.timer);
      enable(answer, false);
      seen.set(answer, { place, timer: setTimeout(() => enable(answer, true), SETTLE_MS) });
    }
  };
}
