// The latest word from each feed, and who wants to hear of the next.

/** @import { Feeds, Outcome } from "./types.js" */

/** @type {Map<string, Outcome<unknown>>} */
const outcomes = new Map();
const changes = new EventTarget();
const ANYTHING = "*";

/**
 * @param {string} feed
 * @param {Outcome<unknown>} outcome
 */
export function publish(feed, outcome) {
  outcomes.set(feed, outcome);
  changes.dispatchEvent(new Event(feed));
  changes.dispatchEvent(new Event(ANYTHING));
}

/** @param {() => void} react Called after each change, once the views have been redrawn. */
export function onAnything(react) {
  changes.addEventListener(ANYTHING, react);
}

/**
 * Undefined until the feed's first word, and while it fails.
 * @template {keyof Feeds} F
 * @param {F} feed
 */
export function latest(feed) {
  return /** @type {Feeds[F] | undefined} */ (outcomes.get(feed)?.ok);
}

/** @param {keyof Feeds} feed */
export function failureOf(feed) {
  return outcomes.get(feed)?.error;
}

/**
 * @param {(keyof Feeds)[]} feeds
 * @param {() => void} redraw Called whenever one of them changes or fails.
 */
export function onAny(feeds, redraw) {
  for (const feed of feeds) changes.addEventListener(feed, redraw);
}

/**
 * @template {keyof Feeds} F
 * @param {F} feed
 * @param {(value: Feeds[F]) => void} redraw Not called for a failure, so what is shown stays.
 */
export function on(feed, redraw) {
  onAny([feed], () => {
    const value = latest(feed);
    if (value !== undefined) redraw(value);
  });
}
