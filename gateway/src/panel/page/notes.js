// What came of using a control, shown beside it for only as long as it is true.

import { setAdvice } from "./advice.js";
import { h } from "./dom.js";
import { isConnected } from "./secret.js";
import { latest, onAnything } from "./store.js";
import { SERVICES } from "./types.js";

/** @typedef {{ words: string, holds: () => boolean, lasts: boolean }} Remark */

const BRIEF_MS = 10_000;
const READING_MS_A_LETTER = 60;
/** What caused a failure may reach the page just after it, and it must still be read. */
const LEAST_FAILURE_MS = 4000;
/** The reasons that say only that something could not be reached. */
const OUTAGES = new Set(["UNREACHABLE", "SERVICE_UNAVAILABLE", "DEADLINE_EXCEEDED"]);

/** @type {Map<HTMLElement, { holds: () => boolean, timer: number }>} */
const told = new Map();
/** @type {WeakMap<HTMLElement, () => unknown>} */
const subjects = new WeakMap();

/** @param {() => unknown} [subject] What its failures are about. They go when this changes. */
export function newNote(subject) {
  const note = h("p", { class: "note", role: "status" });
  if (subject) subjects.set(note, subject);
  return note;
}

/**
 * It goes once there has been time to read it, or sooner if it stops being true.
 * @type {(words: string, holds?: () => boolean) => Remark}
 */
export const brief = (words, holds = () => true) => ({ words, holds, lasts: false });

/**
 * It stays for as long as it is true.
 * @type {(words: string, holds: () => boolean) => Remark}
 */
export const lasting = (words, holds) => ({ words, holds, lasts: true });

/**
 * @param {HTMLElement} note
 * @param {Remark | string} remark Plain words are brief.
 */
export function tell(note, remark) {
  const { words, holds, lasts } = typeof remark === "string" ? brief(remark) : remark;
  const time = BRIEF_MS + words.length * READING_MS_A_LETTER;
  show(note, words, false);
  if (words) told.set(note, { holds, timer: lasts ? 0 : setTimeout(() => tell(note, ""), time) });
}

/**
 * @param {HTMLElement} note
 * @param {unknown} error
 */
export function tellFailure(note, error) {
  const subject = () => JSON.stringify(subjects.get(note)?.());
  const isOutage = error instanceof Error && OUTAGES.has(String(error.cause));
  let [isRead, isOver, before, reachable] = [false, false, subject(), reach()];
  const holds = () => {
    isOver ||= subject() !== before || (isOutage && reach() > reachable);
    reachable = reach();
    return !(isRead && isOver);
  };
  show(note, error instanceof Error ? error.message : String(error), true);
  const timer = setTimeout(() => {
    isRead = true;
    review();
  }, LEAST_FAILURE_MS);
  told.set(note, { holds, timer });
}

/** How many services answer. */
const reach = () => (isConnected() ? SERVICES.filter((it) => latest(it)?.up).length : -1);

/** @type {(note: HTMLElement, words: string, isFailure: boolean) => void} */
function show(note, words, isFailure) {
  clearTimeout(told.get(note)?.timer);
  told.delete(note);
  note.classList.toggle("failure", isFailure);
  setAdvice(note, words);
}

/** Takes away each note that is no longer true. */
export function review() {
  for (const [note, { holds }] of told) if (!note.isConnected || !holds()) tell(note, "");
}

onAnything(review);
for (const change of ["input", "change"]) document.addEventListener(change, review);
