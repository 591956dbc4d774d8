// The control that suits each kind of setting.

import {
  attempt,
  button,
  carefulButton,
  enable,
  setOptions,
  submitOnEnter,
} from "../../controls.js";
import { h } from "../../dom.js";
import { lasting, tell } from "../../notes.js";
import { worded, wordingOf } from "./catalog.js";
import { menuOf } from "./menus.js";

/** @import { Setting, Stored } from "../../types.js" */
/** @typedef {{ stored: Stored, isOwn: boolean? }} State `isOwn` is null unless a project could inherit it. */
/** @typedef {(value: string) => Promise<string>} Save */
/** @typedef {{ field: HTMLElement, extras?: HTMLElement[], show: (state: State) => void }} Control */

/** @type {(setting: Setting, note: HTMLElement, save: Save) => Control} */
export function controlFor(setting, note, save) {
  const { type } = setting.control;
  if (type === "choice" || menuOf(setting.name) || wordingOf(setting).words)
    return menu(setting, note, save);
  if (type === "switch") return toggle(note, save);
  return type === "secret" ? secret(setting, note, save) : text(setting, note, save);
}

/** @type {typeof controlFor} */
function menu(setting, note, save) {
  const field = h("select");
  const { words } = wordingOf(setting);
  const fixed = Object.keys(words ?? {}).concat(words ? [] : (setting.control.words ?? []));
  // A new provider sets the voice aside, so passing one with the arrow keys must not choose it.
  const { select, extras } =
    setting.name === "provider"
      ? savedOnRequest(field, note, save)
      : {
          select: savedAtOnce(
            field,
            note,
            save,
            () => field.value,
            (value) => (field.value = value),
          ),
          extras: [],
        };
  return {
    field,
    extras,
    show({ stored: { value }, isOwn }) {
      /** @type {[string, string][]} */
      const options = [
        ...(menuOf(setting.name)?.options ??
          fixed.map((it) => /** @type {[string, string]} */ ([it, words?.[it] ?? it]))),
      ];
      if (value && !options.some(([it]) => it === value)) options.push([value, value]);
      const inForce = value ? worded(setting, value) : "Default";
      if (isOwn !== null)
        options.unshift(["", isOwn ? "Inherit from every project" : `${inForce} (inherited)`]);
      else if (!setting.default) options.unshift(["", "Default"]);
      setOptions(field, options);
      select(isOwn === false ? "" : (value ?? ""));
    },
  };
}

/** @type {(field: HTMLSelectElement, note: HTMLElement, save: Save) => { select: (value: string) => void, extras: HTMLElement[] }} */
function savedOnRequest(field, note, save) {
  let real = "";
  const commit = button({ label: "Save", look: "primary unsaved" }, note, async () => {
    const remark = await save(field.value);
    commit.hidden = true;
    return remark;
  });
  commit.hidden = true;
  field.addEventListener("change", () => {
    commit.hidden = field.value === real;
    const warning = "Not saved yet. Another provider begins with its own default voice.";
    tell(
      note,
      lasting(warning, () => !commit.hidden),
    );
  });
  const select = (/** @type {string} */ value) => {
    if (commit.hidden && value !== real) field.value = value;
    real = value;
    commit.hidden ||= field.value === real;
  };
  return { select, extras: [commit] };
}

/** @type {(note: HTMLElement, save: Save) => Control} */
function toggle(note, save) {
  const field = h("input", { type: "checkbox", role: "switch" });
  const read = () => (field.checked ? "y" : "n");
  const flip = savedAtOnce(field, note, save, read, (value) => (field.checked = value === "y"));
  return { field, show: ({ stored: { value } }) => flip(value ?? "") };
}

/**
 * Saves each choice, and the last one wins however fast they come, as they do from the arrow keys.
 * Gives the function that shows the stored value.
 * @param {HTMLElement} field
 * @param {HTMLElement} note
 * @param {Save} save
 * @param {() => string} read
 * @param {(value: string) => unknown} write
 */
function savedAtOnce(field, note, save, read, write) {
  // A menu that is filled afresh can change by itself, so the user's choice is kept apart.
  let [real, last] = ["", ""];
  /** @type {() => Promise<string>} */
  const saveTheLast = async () => {
    const chosen = last;
    const saving = save(chosen);
    await saving.catch(() => {});
    return last === chosen ? saving : saveTheLast();
  };
  field.addEventListener("change", async () => {
    last = read();
    if (!field.ariaBusy && !(await attempt(field, note, saveTheLast))) write(real);
  });
  return (/** @type {string} */ value) => {
    real = value;
    if (!field.ariaBusy && read() !== real) write(real);
  };
}

/** @type {typeof controlFor} */
function text(setting, note, save) {
  const { type, least, most } = setting.control;
  const placeholder = type === "number" ? `${least} to ${most}` : (setting.default ?? "Not set");
  const field = h("input", {
    placeholder,
    autocomplete: "off",
    spellcheck: "false",
    inputmode: type === "number" ? "numeric" : "text",
  });
  let [real, isEdited] = ["", false];
  /** @param {boolean} edited */
  const mark = (edited) => {
    isEdited = edited;
    if (!edited && document.activeElement === commit) field.focus();
    commit.hidden = !edited;
  };
  const commit = button({ label: "Save", look: "primary unsaved" }, note, async () => {
    const [typed, before] = [field.value, real];
    const remark = await save(typed);
    if (field.value !== typed) return remark;
    mark(false);
    // The update may have overtaken the answer. An emptied field shows what is now in force.
    if (real !== before || !typed.trim()) field.value = real;
    return remark;
  });
  mark(false);
  submitOnEnter(field, commit);
  field.addEventListener("input", () => {
    mark(field.value !== real);
    tell(note, "");
  });
  return {
    field,
    extras: [commit],
    show({ stored: { value } }) {
      real = value ?? "";
      if (!isEdited && field.value !== real) field.value = real;
    },
  };
}

/**
 * A secret only ever goes from the page to the gateway.
 * @type {typeof controlFor}
 */
function secret(_setting, note, save) {
  const field = h("input", { type: "password", autocomplete: "new-password" });
  const commit = button({ label: "Save" }, note, async () => {
    if (!field.value.trim()) throw new Error("Paste the key first.");
    const remark = await save(field.value);
    field.value = "";
    return remark;
  });
  const remove = carefulButton("Remove", note, async () => {
    await save("");
    return "Removed.";
  });
  submitOnEnter(field, commit);
  return {
    field,
    extras: [commit, remove],
    show({ stored: { is_set: isSet } }) {
      field.placeholder = isSet ? "Set, and not shown" : "Not set";
      enable(remove, isSet);
    },
  };
}
