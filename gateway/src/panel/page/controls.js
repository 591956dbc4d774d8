// Controls that show, right beside them, why they failed.

import { h, setText } from "./dom.js";
import { icon, redraw } from "./icons.js";
import { review, tell, tellFailure } from "./notes.js";
import { keepFocus } from "./presses.js";

/** @import { Icon } from "./icons.js" */
/** @typedef {import("./notes.js").Remark | string | null | void} Said */
/** @typedef {() => Promise<Said> | Said} Work It may give a remark to show. */

/**
 * Unlike `disabled`, this leaves the focus where it is.
 * @param {Element} control
 * @param {boolean} isEnabled
 */
export function enable(control, isEnabled) {
  control.setAttribute("aria-disabled", String(!isEnabled));
}

/**
 * A control that closes the microphone works even while all around it is greyed out.
 * @param {HTMLElement} control
 * @param {boolean} isVital
 */
export function setVital(control, isVital) {
  control.classList.toggle("vital", isVital);
  control.ariaDisabled = isVital ? "false" : null;
}

/** @param {Element} control */
export function isDisabled(control) {
  return !control.matches(".vital") && Boolean(control.closest("[aria-disabled=true]"));
}

/**
 * Says whether the work was done. It is not begun while the control is disabled or busy.
 * @param {HTMLElement} control
 * @param {HTMLElement} note
 * @param {Work} work
 */
export async function attempt(control, note, work) {
  if (isDisabled(control) || control.ariaBusy === "true") return false;
  control.ariaBusy = "true";
  tell(note, "");
  try {
    tell(note, (await work()) || "");
    return true;
  } catch (error) {
    tellFailure(note, error);
    return false;
  } finally {
    control.ariaBusy = null;
    review();
    keepFocus();
  }
}

/**
 * @param {{ label: string, icon?: Icon, look?: string }} face A `round` look shows no words, and
 *   with `repeats` each of several quick presses counts.
 * @param {HTMLElement} note
 * @param {Work} work
 */
export function button(face, note, work) {
  const attributes = { type: "button", class: `button ${face.look ?? ""}` };
  const element = h("button", attributes, face.icon && icon(face.icon), h("span"));
  relabel(element, face.label);
  let last = Promise.resolve(true);
  element.addEventListener("click", () => {
    const press = () => attempt(element, note, work);
    const isBehind = element.matches(".repeats[aria-busy=true]");
    last = isBehind ? last.then((isDone) => isDone && press()) : press();
  });
  return element;
}

/**
 * For what cannot be undone: it takes a second press.
 * @param {string} label
 * @param {HTMLElement} note
 * @param {Work} work
 */
export function carefulButton(label, note, work) {
  let isArmed = false;
  /** @param {boolean} armed */
  const arm = (armed) => {
    isArmed = armed;
    element.classList.toggle("danger", armed);
    relabel(element, armed ? `Really ${label.toLowerCase()}` : label);
  };
  const element = button({ label }, note, () => {
    arm(!isArmed);
    return isArmed ? "" : work();
  });
  element.addEventListener("blur", () => arm(false));
  return element;
}

/**
 * @param {HTMLElement} element A button.
 * @param {string} label
 * @param {Icon} [drawing]
 */
export function relabel(element, label, drawing) {
  if (element.lastElementChild) setText(element.lastElementChild, label);
  if (element.classList.contains("round")) element.title = label;
  if (drawing) redraw(element.firstElementChild, drawing);
}

/**
 * @param {HTMLElement} field
 * @param {{ click: () => unknown }} submit The button that Enter presses, without Shift.
 */
export function submitOnEnter(field, submit) {
  field.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || event.shiftKey) return;
    event.preventDefault();
    if (!event.repeat) submit.click();
  });
}

/**
 * Leaves the menu alone if it already has these, as it may be open.
 * @param {HTMLSelectElement} select
 * @param {[value: string, label: string][]} options
 */
export function setOptions(select, options) {
  const present = Array.from(select.options, (option) => [option.value, option.textContent]);
  if (JSON.stringify(present) === JSON.stringify(options)) return;
  const chosen = select.value;
  select.replaceChildren(...options.map(([value, label]) => h("option", { value }, label)));
  if (options.some(([value]) => value === chosen)) select.value = chosen;
}

/**
 * One choice of a few, all in sight. The first begins as chosen.
 * @param {string} label
 * @param {[value: string, label: string][]} options
 * @param {(value: string) => void} choose
 */
export function segments(label, options, choose) {
  const choices = options.map(([value, words], at) => {
    const radio = h("input", { type: "radio", name: label, value });
    radio.checked = at === 0;
    radio.addEventListener("change", () => choose(value));
    return h("label", {}, radio, h("span", {}, words));
  });
  return h("div", { class: "segments", role: "radiogroup", "aria-label": label }, ...choices);
}

/**
 * @param {string} label
 * @param {() => void} changed
 */
export function searchBox(label, changed) {
  const field = h("input", { type: "search", placeholder: label, "aria-label": label });
  field.addEventListener("input", changed);
  return {
    element: h("div", "search", icon("search"), field),
    field,
    isEmpty: () => !field.value.trim(),
    /** Gives the test of whether some text has every word that was typed. */
    matcher() {
      const wanted = folded(field.value).split(/\s+/).filter(Boolean);
      return (/** @type {string} */ text) => {
        const plain = wanted.length > 0 ? folded(text) : "";
        return wanted.every((word) => plain.includes(word));
      };
    },
  };
}

/** @param {string} text */
const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/\p{Diacritic}/gu, "")
    .toLowerCase();
