// One setting: its words, its control, and what came of changing it.

import { setAdvice } from "../../advice.js";
import { button, enable } from "../../controls.js";
import { h, newId, setSentence } from "../../dom.js";
import { ask } from "../../gateway.js";
import { lasting, newNote, tell } from "../../notes.js";
import { latest } from "../../store.js";
import { worded, wordingOf } from "./catalog.js";
import { controlFor } from "./fields.js";
import { menuOf } from "./menus.js";

/** @import { Setting } from "../../types.js" */
/** @typedef {import("./fields.js").State & { setting: Setting, root: string?, isLocked: boolean, remark: string }} Shown */

/**
 * @param {Shown} shown
 * @returns {import("../../dom.js").Row<Shown>}
 */
export function settingRow(shown) {
  const { setting } = shown;
  const { label, help } = wordingOf(setting);
  const [id, remark] = [newId(), h("p", "why")];
  const note = newNote(() => [shown.stored, menuOf(setting.name)?.problem]);
  /** @param {string} value */
  const save = async (value) => {
    /** @type {{ notes: string[], also: { name: string, value: string? }[] }} */
    const { notes, also } = await ask("set", { name: setting.name, value, root: shown.root });
    dispatchEvent(new Event("saved"));
    // What is wrong with a provider stands in its row, for as long as it is so.
    const standing = latest("providers")?.providers.map((it) => it.problem) ?? [];
    const news = notes.filter((it) => !standing.includes(it));
    return ["Saved.", ...also.map(sideEffect), ...news].join(" ");
  };
  const { field, extras = [], show } = controlFor(setting, note, save);
  field.id = id;
  field.setAttribute("aria-describedby", `${id}-help`);
  if (setting.name === "voice") extras.push(preview(note, shown.root));
  const account = h("div", { id: `${id}-help` }, setSentence(h("p", "about"), help), remark);
  const controls = h("div", { class: "control", role: "group" }, field, ...extras);
  return {
    element: h(
      "li",
      { class: "setting", "data-place": setting.name },
      h("div", "grow", h("label", { for: id }, label), account),
      controls,
      note,
    ),
    update(now) {
      shown = now;
      show(now);
      setAdvice(remark, [now.remark, problemOf(setting.name)].filter(Boolean).join(" "));
      enable(controls, !now.isLocked);
      if (field instanceof HTMLInputElement) field.readOnly = now.isLocked;
    },
  };
}

/** @param {string} name */
function problemOf(name) {
  const isOn = latest("settings")?.settings.find((it) => it.name === name)?.value === "y";
  return name === "banners" && isOn ? latest("sessions")?.banner_problem : menuOf(name)?.problem;
}

/** @param {{ name: string, value: string? }} change */
function sideEffect({ name, value }) {
  const setting = latest("settings")?.settings.find((it) => it.name === name);
  if (!setting) return "";
  const { label } = wordingOf(setting);
  return value ? `“${label}” is now ${worded(setting, value)}.` : `“${label}” has been cleared.`;
}

/**
 * @param {HTMLElement} note
 * @param {string?} root
 */
function preview(note, root) {
  const hasUnsaved = () =>
    Boolean(note.closest("section")?.querySelector(".unsaved:not([hidden])"));
  return button({ label: "Preview", icon: "play" }, note, async () => {
    const unsaved = hasUnsaved() ? "A preview leaves out what you have not saved yet." : "";
    tell(note, lasting(unsaved, hasUnsaved));
    await ask("preview", { root });
    // It may have downloaded the voice.
    dispatchEvent(new Event("saved"));
    return lasting(unsaved, hasUnsaved);
  });
}
