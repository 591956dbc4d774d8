// How the registry is laid out and worded. A setting that is not named here still gets its row.

import { capital } from "../../words.js";

/** @import { Setting } from "../../types.js" */

/**
 * A setting goes in the first group that names it, or whose pattern fits it.
 * @type {{ title: string, names?: string[], pattern?: RegExp, isFolded?: boolean }[]}
 */
export const GROUPS = [
  { title: "Voice", names: ["provider", "model", "voice", "rate"] },
  { title: "Notices", names: ["notify", "speak", "trigger", "quiet_hours"] },
  { title: "Vibe", names: ["vibe_mode", "vibe", "vibe_tags"] },
  { title: "Devices", names: ["device", "microphone", "volume"] },
  { title: "Keys", pattern: /\.api_key$/ },
  { title: "Listening", pattern: /^(listen\.|answer_by_voice|hands_free)/, isFolded: true },
  { title: "Calls and context", pattern: /^(call|context)\./, isFolded: true },
  { title: "Launched agents", pattern: /^(launcher\.(?!url|token)|agents\.)/, isFolded: true },
  { title: "Cloud accounts", pattern: /^(aws|polly|openai|elevenlabs)\./, isFolded: true },
  { title: "Where the services are", pattern: /\.(url|token)$/, isFolded: true },
  { title: "Everything else", pattern: /./, isFolded: true },
];

/** @type {Record<string, { label?: string, help?: string, words?: Record<string, string> }>} */
const WORDING = {
  notify: {
    label: "Notify level",
    help: "How much you hear from an agent.",
    words: { y: "When it needs me or is done", c: "With a running commentary", n: "Never" },
  },
  speak: {
    label: "Voice or chimes",
    help: "How a notice sounds.",
    words: { y: "Voice", n: "Chimes" },
  },
  trigger: {
    label: "Finished turns",
    help: "Which of them you hear about.",
    words: { all: "All", "questions-only": "Only those that ask something" },
  },
  vibe_mode: {
    label: "Who sets the mood",
    help: "Agents can keep it current as the work goes.",
    words: { auto: "The agent", manual: "I do", off: "Nobody: a plain voice" },
  },
  vibe: { label: "Mood" },
  device: { label: "Speaker", help: "Where Vox is heard." },
  microphone: { help: "Where Vox listens." },
};

/** @type {Record<string, string>} */
const SPELLINGS = {
  elevenlabs: "ElevenLabs",
  openai: "OpenAI",
  aws: "AWS",
  api: "API",
  url: "URL",
  id: "ID",
  ms: "(ms)",
  mb: "(MiB)",
  dir: "folder",
};

/** @param {Setting} setting */
export function wordingOf({ name, help }) {
  const spelt = name.split(/[._]/).map((word) => SPELLINGS[word] ?? word);
  return {
    label: WORDING[name]?.label ?? capital(spelt.join(" ")),
    help: WORDING[name]?.help ?? help.replace(/^y /, "On, it ").replace(/^n /, "Off, it "),
    words: WORDING[name]?.words,
  };
}

/**
 * The members of each group, in order.
 * @template {{ setting: Setting }} T
 * @param {T[]} all
 */
export function grouped(all) {
  const homeOf = (/** @type {T} */ { setting: { name } }) =>
    GROUPS.find(({ names, pattern }) => names?.includes(name) || pattern?.test(name));
  return GROUPS.map((group) => {
    const place = (/** @type {T} */ it) => group.names?.indexOf(it.setting.name) ?? 0;
    return all.filter((it) => homeOf(it) === group).toSorted((a, b) => place(a) - place(b));
  });
}
