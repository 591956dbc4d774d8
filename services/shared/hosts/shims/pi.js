// Holds a launched pi to its profile, and gives it what the launcher sends.

/** @import { ExtensionAPI } from "@earendil-works/pi-coding-agent" */

import { lstatSync } from "node:fs";
import { homedir } from "node:os";
import { resolve } from "node:path";

import { listen, launch } from "./inbox.js";
import { isIn, real } from "./paths.js";

/** @type {{ folder: string, hidden: string[], edit: string, run: string }} */
const rules = launch.rules;

/** The plugin's shim asks before `sessions`, and the other two only speak. */
const OURS = /^mcp__mic__(unmute|vibe|sessions)$/;

/**
 * @param {string} tool
 * @param {string} typed The path as the model wrote it.
 */
function ruleFor(tool, typed) {
  if (tool === "bash") return rules.run;
  if (OURS.test(tool)) return "allow";
  const reads = ["read", "grep", "find", "ls"].includes(tool);
  if (!reads && !["edit", "write"].includes(tool)) return rules.run === "deny" ? "deny" : "ask";

  // As pi will read it.
  const spaced = typed.replace(/[\u00a0\u2000-\u200a\u202f\u205f\u3000]/g, " ");
  const plain = spaced.replace(/^@/, "").replace(/^~(?=\/|$)/, () => homedir());
  const path = real(plain.startsWith("file://") ? decodeURIComponent(new URL(plain).pathname) : resolve(rules.folder, plain));
  if (rules.hidden.some((hidden) => isIn(path, hidden) || (tool === "grep" && isIn(hidden, path)))) return "deny";
  // For a file that is not there, pi tries other spellings of these marks.
  if (tool === "read" && /[^ -~]|'| [AP]M\./i.test(path) && !lstatSync(path, { throwIfNoEntry: false })) return "ask";
  const inside = reads ? "allow" : rules.edit;
  // What is in these two is run as code later, with nobody asked.
  const isOwn = isIn(path, rules.folder) && (reads || !/\/\.(git|pi)(\/|$)/.test(path.slice(rules.folder.length)));
  return isOwn || inside === "deny" ? inside : "ask";
}

/** @param {ExtensionAPI} pi */
export default function voxLaunch(pi) {
  /** @type {(() => void) | undefined} */
  let stop;
  /** @type {string[] | undefined} While a turn winds down, what it would no longer pick up. */
  let late;
  const dialogs = new Set();

  /** @param {string} text */
  const send = (text) => pi.sendUserMessage(text, { deliverAs: "steer" });

  pi.on("session_start", (_, context) => {
    stop = listen((message) => {
      if (!message.interrupt) return late ? late.push(message.text) : send(message.text);
      for (const dialog of dialogs) dialog.abort();
      return context.abort();
    });
  });
  pi.on("session_shutdown", () => stop?.());

  function catchUp() {
    for (const text of late ?? []) setTimeout(send, 0, text);
    late = undefined;
  }
  pi.on("agent_end", () => void (late ??= []));
  pi.on("agent_start", catchUp);
  pi.on("agent_settled", catchUp);

  pi.on("tool_call", async ({ toolName, input }, { ui }) => {
    const { path, command } = Object(input);
    const rule = ruleFor(toolName, String(path ?? "."));
    if (rule === "allow") return undefined;
    if (rule === "deny") return { block: true, reason: "The permission profile does not allow this." };
    const dialog = new AbortController();
    dialogs.add(dialog);
    const isAllowed = await ui.confirm(`Allow ${toolName}?`, String(command ?? path ?? JSON.stringify(input)), {
      signal: dialog.signal,
    });
    dialogs.delete(dialog);
    return isAllowed ? undefined : { block: true, reason: "The user did not allow this." };
  });
}
