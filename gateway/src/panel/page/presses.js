// What holds for every button: one decision is one press, and the focus outlives it.

import { onAnything } from "./store.js";

/** @param {Event} event */
const isOnButton = ({ target }) =>
  target instanceof Element && Boolean(target.closest("button:not(.repeats)"));

/** @param {Event} event */
function ignore(event) {
  event.preventDefault();
  event.stopPropagation();
}

/** @type {Element[]} What last had the focus, and then all that it was in. */
let focused = [];

/** When a control goes, the focus stays near where it was, and not at the top of the page. */
export function keepFocus() {
  const [control, ...around] = focused;
  const isLost = document.activeElement === document.body || document.activeElement === control;
  if (!control || !isLost || control.checkVisibility()) return;
  const nearest = around.find((it) => it.matches("li, section") && it.checkVisibility());
  if (!(nearest instanceof HTMLElement)) return;
  nearest.tabIndex = -1;
  nearest.focus({ preventScroll: true });
}

export function guardPresses() {
  // The second half of a double click, or a held key, would confirm the first press or take the
  // button that has come in its place.
  addEventListener("click", (it) => it.detail > 1 && isOnButton(it) && ignore(it), true);
  addEventListener(
    "keydown",
    (it) => it.repeat && it.key === "Enter" && isOnButton(it) && ignore(it),
    true,
  );
  addEventListener("focusin", (it) => {
    focused = it.composedPath().filter((target) => target instanceof Element);
  });
  addEventListener("pointerdown", () => (focused = []));
  onAnything(keepFocus);
}
