// The choices that only a service knows: providers, their voices and models, and devices.

import { ask } from "../../gateway.js";
import { latest, onAny } from "../../store.js";
import { dotted } from "../../words.js";

/** @typedef {{ options: [value: string, label: string][], problem?: string }} Menu */
/** @typedef {{ id: string, name: string }} Device */

/** @type {Map<string, Menu>} */
const menus = new Map();
const NAMES = ["provider", "voice", "model", "device", "microphone"];

/**
 * Undefined for a setting that has no such menu.
 * @param {string} name
 * @returns {Menu | undefined}
 */
export function menuOf(name) {
  if (name === "provider") {
    const providers = latest("providers")?.providers ?? [];
    return {
      options: providers.map((it) => [it.name, dotted(it.name, it.problem && "not ready")]),
    };
  }
  return NAMES.includes(name) ? (menus.get(name) ?? { options: [] }) : undefined;
}

/**
 * Menus are fetched only while they can be seen, as listing voices may ask a vendor.
 * @param {() => void} changed
 */
export function followMenus(changed) {
  let provider = "";
  /** @type {string?} */
  let fetchedFor = null;

  /** @type {(names: string[], fetching: Promise<Menu["options"][]>) => Promise<void>} */
  const fill = async (names, fetching) => {
    const asked = provider;
    const fetched = await fetching.catch((/** @type {Error} */ error) => error);
    if (asked !== provider) return;
    names.forEach((name, at) => {
      if (fetched instanceof Error)
        menus.set(name, { options: [], problem: at ? "" : fetched.message });
      else menus.set(name, { options: fetched[at] ?? [] });
    });
    changed();
  };
  const refresh = (now = provider) => {
    provider = now;
    if (location.hash !== "#settings" || !provider || fetchedFor === provider) return;
    fetchedFor = provider;
    void fill(["voice", "model"], voices(provider));
    void fill(["device", "microphone"], devices());
  };
  const afresh = () => {
    fetchedFor = null;
    refresh();
  };
  addEventListener("hashchange", afresh);
  onAny(["providers", "playback"], afresh);
  return { refresh };
}

/**
 * @param {string} provider
 * @returns {Promise<Menu["options"][]>}
 */
async function voices(provider) {
  /** @type {{ voices: { name: string, about: string }[], models: string[] }} */
  const listed = await ask("voices", { provider });
  return [
    listed.voices.map(({ name, about }) => [name, dotted(name, about)]),
    listed.models.map((model) => [model, model]),
  ];
}

/** @returns {Promise<Menu["options"][]>} */
async function devices() {
  /** @type {{ devices: Device[], microphones: Device[] }} */
  const listed = await ask("devices");
  return [listed.devices, listed.microphones].map((all) => all.map(({ id, name }) => [id, name]));
}
