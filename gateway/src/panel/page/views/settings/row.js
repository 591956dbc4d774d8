// One setting: its words, and the control that suits its kind.

import {
  attempt,
  button,
  carefulButton,
  enable,
  newNote,
  setOptions,
  submitOnEnter,
  tell,
} from "../../controls.js";
import { h, newId, setSentence } from "../../dom.js";
import { ask } from "../../gateway.js";
import { wordingOf } from "./catalog.js";
import { menuOf } from "./menus.js";

/** @import { Setting, Stored } from "../../types.js" */
/** @typedef {{ setting: Setting, stored: Stored, root: string?, isLocked: boolean, remark: string }} Shown */
/** @typedef {(value: string) => Promise<string>} Save */
/** @typedef {{ field: HTMLElement, extras?: HTMLElement[], show: (stored: Stored) => void }} Control */

/**
 * @param {Shown} shown
 * @returns {import("../../dom.js").Row<Shown>}
 */
export function settingRow(shown) {
  const { setting } = shown;
  const { label, help } = wordingOf(setting);
  const [id, note, remark] = [newId(), newNote(), h("p", "why")];
  /** @type {Save} */
  const save = async (value) => {
    const notes = await ask("set", { name: setting.name, value, root: shown.root });
    return ["Saved.", ...notes].join(" ");
  };
  const { field, extras = [], show } = controlFor(setting, note, save);
  field.id = id;
  field.setAttribute("aria-describedby", `${id}-help`);
  if (setting.name === "voice") {
    extras.push(
      button({ label: "Preview", icon: "play" }, note, () => ask("preview", { root: shown.root })),
    );
  }
  const account = h("div", { id: `${id}-help` }, setSentence(h("p", "about"), help), remark);
  const controls = h("div", { class: "control", role: "group" }, field, ...extras);
  return {
    element: h(
      "li",
      "setting",
      h("div", "grow", h("label", { for: id }, label), account),
      controls,
      note,
    ),
    update(now) {
      shown = now;
      show(now.stored);
      setSentence(remark, [now.remark, menuOf(setting.name)?.problem].filter(Boolean).join(" "));
      enable(controls, !now.isLocked);
      if (field instanceof HTMLInputElement) field.readOnly = now.isLocked;
    },
  };
}

/** @type {(setting: Setting, note: HTMLElement, save: Save) => Control} */
function controlFor(setting, note, save) {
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
  const select = savedAtOnce(
    field,
    note,
    save,
    () => field.value,
    (value) => (field.value = value),
  );
  return {
    field,
    show({ value }) {
      /** @type {[string, string][]} */
      const options = [
        ...(menuOf(setting.name)?.options ??
          fixed.map((it) => /** @type {[string, string]} */ ([it, words?.[it] ?? it]))),
      ];
      if (!setting.default) options.unshift(["", "Default"]);
      if (value && !options.some(([it]) => it === value)) options.push([value, value]);
      setOptions(field, options);
      select(value ?? "");
    },
  };
}

/** @type {(note: HTMLElement, save: Save) => Control} */
function toggle(note, save) {
  const field = h("input", { type: "checkbox", role: "switch" });
  const read = () => (field.checked ? "y" : "n");
  const flip = savedAtOnce(field, note, save, read, (value) => (field.checked = value === "y"));
  return { field, show: ({ value }) => flip(value ?? "") };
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
  let real = "";
  /** @type {() => Promise<string>} */
  const saveTheLast = async () => {
    const chosen = read();
    const saving = save(chosen);
    await saving.catch(() => {});
    return read() === chosen ? saving : saveTheLast();
  };
  field.addEventListener("change", async () => {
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
  const commit = button({ label: "Save", look: "primary" }, note, async () => {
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
    show({ value }) {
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
    show({ is_set: isSet }) {
      field.placeholder = isSet ? "Set, and not shown" : "Not set";
      enable(remove, isSet);
    },
  };
}
