// Written by `vox install` and removed by `vox uninstall`. It tells opencode 2's server which terminal shows a session.

/** @import { Plugin } from "@opencode/plugin/tui" */
/** @import { FormAnswer, Terminal } from "./terminals.js" */

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { createEffect, createMemo, createRoot, on } from "solid-js";

import { IS_REPLACED } from "../vox/hook.js";
import { ID, RPC } from "./terminals.js";

/** Each has a process beside the server, and opencode does not tell when one has been left for good. */
const MOST_SESSIONS = 8;
const BETWEEN_TRIES_MS = 1000;
const TO_LEAVE_MS = 2000;

/** @type {Plugin.Definition} */
export default {
  id: ID,
  setup({ client, data, ui }) {
    if (IS_REPLACED) return undefined;
    const [id, server] = [randomUUID(), client.rpc(RPC)];
    // opencode sends them to its own server too, for the session's commands.
    const variables = process.argv.some((word) => /^--server(=|$)/.test(word)) ? undefined : { ...process.env };
    /** @type {Map<string, AbortController>} By session, the latest to be shown last. */
    const shown = new Map();

    /** @param {string} sessionID */
    const locationOf = (sessionID) => data.session.get(sessionID)?.location ?? data.location.default();

    /**
     * The server drops its plugins after an idle hour, or is restarted, so the call is made again and again.
     * @param {Terminal} terminal
     * @param {AbortSignal} signal
     */
    async function attend(terminal, signal) {
      const { sessionID } = terminal;
      try {
        const answers = await server.attend(terminal, { location: locationOf(sessionID), signal });
        for (const answer of /** @type {FormAnswer[]} */ (answers)) {
          // It fails if the user has answered at the keyboard meanwhile.
          client.session.form.reply(answer).catch(() => {});
        }
      } catch {
        await sleep(BETWEEN_TRIES_MS, undefined, { ref: false });
      }
      if (!signal.aborted) void attend(terminal, signal);
    }

    /** @param {string} sessionID */
    async function leave(sessionID) {
      const left = shown.get(sessionID);
      shown.delete(sessionID);
      left?.abort();
      const options = { location: locationOf(sessionID), signal: AbortSignal.timeout(TO_LEAVE_MS) };
      await server.leave({ id, sessionID }, options).catch(() => {});
    }

    /** @param {string} sessionID */
    function show(sessionID) {
      const [terminal, calls] = [{ id, sessionID, since: Date.now(), variables }, new AbortController()];
      shown.get(sessionID)?.abort();
      shown.delete(sessionID);
      shown.set(sessionID, calls);
      void attend(terminal, calls.signal);
      for (const old of [...shown.keys()].slice(0, -MOST_SESSIONS)) {
        if (data.session.status(old) === "idle") void leave(old);
      }
    }

    function current() {
      const route = ui.router.current();
      return route.type === "session" ? data.session.root(route.sessionID) : undefined;
    }

    const stopWatching = createRoot((dispose) => {
      const session = createMemo(current);
      // A session that moves to another folder has another copy of the server's plugin.
      const folder = createMemo(() => locationOf(session() ?? "").directory);
      createEffect(on([session, folder], ([sessionID]) => sessionID && show(sessionID)));
      return dispose;
    });

    return async () => {
      stopWatching();
      await Promise.all([...shown.keys()].map(leave));
    };
  },
};
