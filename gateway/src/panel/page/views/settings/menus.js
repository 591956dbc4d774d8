// The choices that only a service knows: providers, their voices and models, and devices.

import { ask } from "../../gateway.js";
import { latest, onAny } from "../../store.js";
import { dotted } from "../../words.js";

/** @typedef {{ options: [value: string, label: string][], problem?: string }} Menu */
/** @typedef {{ id: string, name: string }} Device */
/** @typedef {{ name: string, about: string, download_mb: number? }} Voice */

/** @type {Map<string, Menu>} */
const menus = new Map();
/** @type {{ provider: string, problem: string }?} Why the chosen one would not speak. */
let refusal = null;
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
      options: providers.map(({ name: it, problem }) => {
        const isRefused = refusal?.provider === it;
        return [it, dotted(it, (problem || isRefused) && "not ready")];
      }),
      problem: refusal?.problem,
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
  /** @returns {Promise<Menu["options"][]>} */
  const voices = async () => {
    const asked = provider;
    /** @type {{ voices: Voice[], models: string[], problem: string? }} */
    const listed = await ask("voices", { provider }).catch((/** @type {Error} */ error) => ({
      voices: [],
      models: [],
      problem: error.message,
    }));
    if (asked === provider) refusal = listed.problem ? { provider, problem: listed.problem } : null;
    return [
      listed.voices.map(({ name, about, download_mb: size }) => [
        name,
        dotted(name, size !== null && `${size} MB to download`, about),
      ]),
      listed.models.map((model) => [model, model]),
    ];
  };
  const refresh = (now = provider) => {
    if (now !== provider) refusal = null;
    provider = now;
    if (!location.hash.startsWith("#settings") || !provider || fetchedFor === provider) return;
    fetchedFor = provider;
    void fill(["voice", "model"], voices());
    void fill(["device", "microphone"], devices());
  };
  const afresh = () => {
    fetchedFor = null;
    refresh();
  };
  addEventListener("hashchange", afresh);
  onAny(["providers", "playback"], afresh);
  // One key in place of another changes no feed.
  addEventListener("saved", afresh);
  return { refresh };
}

/** @returns {Promise<Menu["options"][]>} */
async function devices() {
  /** @type {{ devices: Device[], microphones: Device[] }} */
  const listed = await ask("devices");
  return [listed.devices, listed.microphones].map((all) => all.map(({ id, name }) => [id, name]));
}
