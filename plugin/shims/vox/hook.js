// Written by `vox install` and removed by `vox uninstall`.

import { execFile, spawn, spawnSync } from "node:child_process";
import { createInterface } from "node:readline";

export const VOX = "vox";

/** True in the copy that `vox launch` supplies, which takes the place of an installed one. */
const LAUNCHED = false;
export const IS_REPLACED = Boolean(process.env.VOX_LAUNCH) && !LAUNCHED;

/**
 * What `vox hook` prints.
 * @typedef {object} Printed
 * @property {string} [context] Words for the agent.
 * @property {true} [wait] The user may answer this dialog through Vox, so wait for that in the background.
 * @property {object} [answer] Their answer to a dialog, as the host takes it.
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
 * Hands over the event of a dialog, and waits for the user's answer.
 * @param {string} host
 * @param {object} event
 * @param {AbortSignal} signal
 */
export function awaitAnswer(host, event, signal) {
  return new Promise((resolve) => {
    const child = execFile(VOX, [...hookOf(host), "--wait"], { signal }, (_, printed) => resolve(printed));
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
export function relay(session, cwd, signal, take) {
  const child = spawn(VOX, ["hook", "--relay", session], { cwd, signal, stdio: ["ignore", "pipe", "ignore"] });
  /** @param {string} line */
  const carryOut = async (line) => {
    const { prompt, id } = JSON.parse(line);
    const refusal = await Promise.resolve(prompt).then(take).then(() => "", String);
    if (id) execFile(VOX, ["hook", "--confirm", session, id, refusal], { cwd }, () => {});
  };
  createInterface({ input: child.stdout }).on("line", (line) => void carryOut(line).catch(() => {}));
  return new Promise((resolve) => child.on("error", resolve).on("close", resolve));
}
