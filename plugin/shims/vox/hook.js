// Written by `vox install` and removed by `vox uninstall`.

import { execFile, spawn, spawnSync } from "node:child_process";
import { createInterface } from "node:readline";

export const VOX = "vox";

/** True in the copy that `vox launch` supplies, which takes the place of an installed one. */
export const LAUNCHED = false;
export const IS_REPLACED = Boolean(process.env.VOX_LAUNCH) && !LAUNCHED;

/**
 * What `vox hook` prints.
 * @typedef {object} Printed
 * @property {string} [context] Words for the agent.
 * @property {true} [wait] The user may answer this dialog through Vox, so wait for that in the background.
 * @property {string} [show] A line for the user.
 * @property {object} [answer] Their answer to a dialog, as the host takes it.
 */

/** @param {string} host */
const hookOf = (host) => ["hook", "--host", host, ...(LAUNCHED ? ["--launched"] : [])];

/**
 * Hands one event to `vox hook`.
 * It blocks for those few milliseconds, so that events keep their order and the last survives the host's exit.
 * @param {string} host
 * @param {object} event
 * @param {NodeJS.ProcessEnv} env The session's own variables, where its host's process serves several terminals.
 * @returns {Printed}
 */
export function tell(host, event, env = process.env) {
  try {
    const ran = spawnSync(VOX, hookOf(host), { input: JSON.stringify(event), encoding: "utf8", timeout: 5000, env });
    return JSON.parse(ran.stdout || "{}");
  } catch {
    // Nothing that goes wrong with Vox may stop the agent.
    return {};
  }
}

/**
 * Whether Vox is on for a session that works in this folder.
 * @param {string} session
 */
export function isFollowed(session) {
  return spawnSync(VOX, ["hook", "--followed", session], { encoding: "utf8", timeout: 5000 }).stdout?.trim() === "true";
}

/**
 * Hands over the event of a dialog, and waits for the user's answer.
 * @param {string} host
 * @param {object} event
 * @param {AbortSignal} signal
 */
export function awaitAnswer(host, event, signal, env = process.env) {
  return new Promise((resolve) => {
    const child = execFile(VOX, [...hookOf(host), "--wait"], { signal, env }, (_, printed) => resolve(printed));
    child.stdin?.on("error", () => {}).end(JSON.stringify(event));
  })
    .then((printed) => (signal.aborted ? undefined : /** @type {Printed} */ (JSON.parse(printed)).answer))
    .catch(() => undefined);
}

/**
 * Takes what the user sends to a session through Vox: a prompt or, with none, an interruption.
 * It ends with `signal`, or at once where Vox is off.
 * @param {string} session
 * @param {string} cwd
 * @param {AbortSignal} signal
 * @param {(prompt: string | undefined) => unknown} take
 * @returns {Promise<unknown>}
 */
export function relay(session, cwd, signal, take, env = process.env) {
  const child = spawn(VOX, ["hook", "--relay", session], { cwd, env, signal, stdio: ["ignore", "pipe", "ignore"] });
  /** @param {string} line */
  const carryOut = async (line) => {
    const { prompt, id } = JSON.parse(line);
    const refusal = await Promise.resolve(prompt).then(take).then(() => "", String);
    if (id) execFile(VOX, ["hook", "--confirm", session, id, refusal], { cwd, env }, () => {});
  };
  createInterface({ input: child.stdout }).on("line", (line) => void carryOut(line).catch(() => {}));
  return new Promise((resolve) => child.on("error", resolve).on("close", resolve));
}
