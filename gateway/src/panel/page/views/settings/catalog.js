// How the registry is laid out and worded. A setting that is not named here still gets its row.

import { capital } from "../../words.js";

/** @import { Setting } from "../../types.js" */

/**
 * By what the user wants to do. A group shows the settings that it names, and folds away those
 * that only its pattern fits. One that names none is folded whole.
 * @type {{ title: string, names?: string[], pattern?: RegExp }[]}
 */
export const GROUPS = [
  { title: "Choose the voice", names: ["provider", "voice", "rate"], pattern: /^model$|^vibe/ },
  {
    title: "Hear from agents",
    names: ["notify", "speak", "trigger", "banners"],
    pattern: /^(summary|max_chars|min_turn_seconds|reminders|every_repo|mute)$/,
  },
  {
    title: "Keep quiet when I am busy",
    names: ["presence.meeting", "presence.do_not_disturb", "quiet_hours"],
    pattern: /^presence\.(pane|ignore)$/,
  },
  { title: "Reach me when I am away", names: ["phone.when"], pattern: /^(presence|phone|alert)\./ },
  {
    title: "Answer by voice",
    names: ["answer_by_voice", "hands_free"],
    pattern: /^(listen|voiceprint)\./,
  },
  {
    title: "Pick the speaker and microphone",
    names: ["device", "microphone", "volume"],
    pattern: /^(pause_players|lead_in|buffer_frames)$/,
  },
  { title: "Use a cloud voice", pattern: /^(aws|polly|openai|elevenlabs)\./ },
  { title: "Talk it over in a call", pattern: /^(call|context)\./ },
  { title: "Launch agents", pattern: /^(launcher\.(?!url|token)|agents\.)/ },
  { title: "Make and keep music", pattern: /^(output_dir|tracks_per_day)$/ },
  { title: "Run services on other machines", pattern: /\.(url|token)$/ },
  { title: "Everything else", pattern: /./ },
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
  vibe_tags: { label: "Mood tags" },
  summary: {
    label: "Summaries",
    help: "What is said of a finished turn. The agent's own costs a model turn.",
    words: { local: "The reply's opening", agent: "The agent's own" },
  },
  max_chars: { label: "Longest summary" },
  min_turn_seconds: { label: "Shortest turn (s)" },
  banners: { label: "Desktop banners", help: "Each need is shown, with buttons to answer it." },
  "presence.meeting": {
    label: "In a meeting",
    help: "No sound is made while another program records from a microphone.",
  },
  "presence.do_not_disturb": {
    label: "In do-not-disturb",
    help: "Everything is held while your desktop is.",
  },
  "presence.pane": {
    label: "While I am looking",
    help: "Nothing is said of a session whose tmux pane you are looking at.",
  },
  "presence.ignore": {
    label: "Programs that are no meeting",
    help: "Their recording does not silence Vox. Put commas between them.",
  },
  "presence.away": {
    label: "Notice when I am away",
    help: "You are away while the screen is locked or idle.",
  },
  "presence.idle_seconds": { label: "Away after (s)" },
  "presence.wait_seconds": { label: "Wait for an answer (s)" },
  "phone.when": {
    label: "Send a need to the phone",
    help: "The alert command follows this too.",
    words: { away: "When I am away", always: "Always", never: "Never" },
  },
  pause_players: {
    label: "Pause my own music",
    help: "When Vox pauses other players.",
    words: {
      listening: "While Vox listens",
      speaking: "While it listens or speaks",
      never: "Never",
    },
  },
  answer_by_voice: {
    label: "Listen for my answer",
    help: "After a permission request or a multiple-choice question.",
  },
  hands_free: { label: "Hands-free", help: "After a turn ends, what you say is the next prompt." },
  "voiceprint.model_dir": { label: "Voiceprint model folder" },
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
  seconds: "(s)",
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
 * The members of each group: those in sight, in its order, and those that are folded away.
 * @template {{ setting: Setting }} T
 * @param {T[]} all
 */
export function grouped(all) {
  const homeOf = (/** @type {T} */ { setting: { name } }) =>
    GROUPS.find(({ names }) => names?.includes(name)) ??
    GROUPS.find(({ pattern }) => pattern?.test(name));
  return GROUPS.map((group) => {
    const place = (/** @type {T} */ it) => group.names?.indexOf(it.setting.name) ?? -1;
    const members = all.filter((it) => homeOf(it) === group);
    return {
      usual: members.filter((it) => place(it) >= 0).toSorted((a, b) => place(a) - place(b)),
      rare: members.filter((it) => place(it) < 0),
    };
  });
}

/**
 * A value as its control shows it.
 * @param {Setting} setting
 * @param {string} value
 */
export function worded(setting, value) {
  if (setting.control.type === "switch" && !wordingOf(setting).words)
    return value === "y" ? "On" : "Off";
  return wordingOf(setting).words?.[value] ?? value;
}
