// Written by `vox install` and removed by `vox uninstall`.

import { execFile, spawnSync } from "node:child_process";

export const VOX = "vox";

/** True in the copy that `vox launch` supplies, which takes the place of an installed one. */
const LAUNCHED = false;
export const IS_REPLACED = Boolean(process.env.VOX_LAUNCH) && !LAUNCHED;

/**
 * What `vox hook` prints.
 * @typedef {object} Printed
 * @property {string} [context] Words for the agent.
 * @property {true} [listen] The user may speak, so wait for that in the background.
 * @property {object} [answer] Their answer to a dialog, as the host takes it.
 * @property {string} [prompt] Their hands-free reply.
 */

/** @param {string} host */
const hookOf = (host) => ["hook", "--host", host, ...(LAUNCHED ? ["--launched"] : [])];

/**
 * Hands one event to `vox hook`.
 * It blocks for those few milliseconds, so that events keep their order and the last survives the host's exit.
 * @param {string} host
 * @param {object} event
 * @returns {Printed}
 */
export function tell(host, event) {
  try {
    const ran = spawnSync(VOX, hookOf(host), { input: JSON.stringify(event), encoding: "utf8", timeout: 5000 });
    return JSON.parse(ran.stdout || "{}");
  } catch {
    // Nothing that goes wrong with Vox may stop the agent.
    return {};
  }
}

/**
 * @param {string[]} words
 * @param {{ cwd?: string, signal: AbortSignal }} options
 * @param {string} input
 * @returns {Promise<Printed>}
 */
function inBackground(words, options, input) {
  return new Promise((resolve) => {
    const child = execFile(VOX, words, options, (_, printed) => resolve(printed));
    child.stdin?.on("error", () => {}).end(input);
  })
    .then((printed) => (options.signal.aborted ? {} : JSON.parse(printed)))
    .catch(() => ({}));
}

/**
 * Hands over the event of a dialog, and waits for the user's spoken answer.
 * @param {string} host
 * @param {object} event
 * @param {AbortSignal} signal
 */
export async function awaitAnswer(host, event, signal) {
  return (await inBackground([...hookOf(host), "--wait"], { signal }, JSON.stringify(event))).answer;
}

/**
 * Waits for the user's hands-free reply to the turn that has just ended.
 * @param {string} session
 * @param {string} cwd
 * @param {AbortSignal} signal
 */
export async function awaitReply(session, cwd, signal) {
  return (await inBackground(["hook", "--reply", session], { cwd, signal }, "")).prompt;
}
