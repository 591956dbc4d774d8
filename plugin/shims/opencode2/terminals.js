// Written by `vox install` and removed by `vox uninstall`. It is how opencode 2's server knows its terminals.

import { LAUNCHED } from "../vox/hook.js";

/**
 * A terminal that shows a session, or has shown it.
 * @typedef {object} Terminal
 * @property {string} id
 * @property {string} sessionID
 * @property {number} since When it last turned to that session.
 * @property {NodeJS.ProcessEnv} [variables] Its own, if it is on the server's machine.
 */

/** @typedef {{ sessionID: string, formID: string, answer: Record<string, string | string[]> }} FormAnswer */
/** @typedef {{ terminal: Terminal, answers: FormAnswer[], wake: () => void, timer?: NodeJS.Timeout }} Attendance */

export const ID = LAUNCHED ? "vox-launched" : "vox";

const ANY = { input: {}, output: {} };
/** A terminal keeps one `attend` open for each session, and gets from it the forms to fill in. */
export const RPC = { id: ID, methods: { attend: ANY, leave: ANY }, events: {} };

/** A call is ended before any HTTP client would give up on it. */
const LONGEST_CALL_MS = 120_000;
/** A terminal that makes no new call in this time has been killed. */
const TO_CALL_AGAIN_MS = 10_000;

/** @param {Terminal} terminal */
const keyOf = ({ id, sessionID }) => `${id} ${sessionID}`;

/**
 * The server's end of `RPC`.
 * @param {(sessionID: string) => void} changed Called when a session gains or loses a terminal.
 */
export function watchTerminals(changed) {
  /** @type {Map<string, Attendance>} */
  const all = new Map();
  let isStopped = false;

  /** @param {string} sessionID */
  const latest = (sessionID) =>
    [...all.values()]
      .filter((it) => it.terminal.sessionID === sessionID)
      .toSorted((a, b) => a.terminal.since - b.terminal.since)
      .at(-1);

  /** @param {Terminal} terminal */
  function leave(terminal) {
    const left = all.get(keyOf(terminal));
    if (!left) return;
    all.delete(keyOf(terminal));
    left.wake();
    clearTimeout(left.timer);
    changed(terminal.sessionID);
  }

  /**
   * @param {Terminal} terminal
   * @param {AbortSignal} signal
   * @returns {Promise<FormAnswer[]>}
   */
  function attend(terminal, signal) {
    const before = all.get(keyOf(terminal));
    before?.wake();
    clearTimeout(before?.timer);
    return new Promise((resolve) => {
      /** @type {Attendance} */
      const now = { terminal, answers: before?.answers ?? [], wake, timer: setTimeout(wake, LONGEST_CALL_MS).unref() };
      function wake() {
        now.wake = () => {};
        clearTimeout(now.timer);
        if (!isStopped) now.timer = setTimeout(leave, TO_CALL_AGAIN_MS, terminal).unref();
        resolve(signal.aborted ? [] : now.answers.splice(0));
      }
      signal.addEventListener("abort", () => now.wake());
      all.set(keyOf(terminal), now);
      changed(terminal.sessionID);
      if (now.answers.length > 0 || signal.aborted) wake();
    });
  }

  return {
    attend,
    leave,

    /** @param {string} sessionID */
    of: (sessionID) => latest(sessionID)?.terminal,

    /**
     * A server's plugin cannot fill in a form, and a terminal's can.
     * @param {string} sessionID
     * @param {FormAnswer} answer
     */
    fillIn(sessionID, answer) {
      const attendance = latest(sessionID);
      attendance?.answers.push(answer);
      attendance?.wake();
    },

    stop() {
      isStopped = true;
      for (const attendance of all.values()) {
        attendance.wake();
        clearTimeout(attendance.timer);
      }
    },
  };
}
