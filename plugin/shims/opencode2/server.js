// Written by `vox install` and removed by `vox uninstall`. It passes opencode 2's events on to Vox.

/** @import { Plugin } from "@opencode/plugin" */

import { setTimeout as sleep } from "node:timers/promises";

import { IS_REPLACED, VOX } from "../vox/hook.js";
import { followSessions, IS_SHARED } from "./sessions.js";
import { ID, RPC } from "./terminals.js";

/** These start other agents or open the microphone. */
const ASKING = new Set(["mic_sessions", "mic_talk"]);
const TO_CONNECT_MS = 5000;

/**
 * opencode starts a turn without waiting for its MCP servers, so the first in a folder would have no `mic`.
 * @param {Plugin.Context} context
 * @param {number} deadline
 * @returns {Promise<void>}
 */
async function untilMicIsListed(context, deadline) {
  if (Date.now() > deadline || (await context.tool.list()).some((tool) => tool.id.startsWith("mic_"))) return;
  const status = (await context.mcp.list()).data.find((server) => server.name === "mic")?.status.status ?? "pending";
  if (status === "pending" || status === "connected") await sleep(25).then(() => untilMicIsListed(context, deadline));
}

/** @type {Plugin.Plugin} */
export default {
  id: ID,
  async setup(context) {
    // A launched agent may have started the shared server, which is no part of that launch.
    if (IS_REPLACED && !IS_SHARED) return undefined;
    const sessions = followSessions(context);

    await context.mcp.transform((servers) => {
      // In code mode the tools would be hidden behind a search.
      if (!servers.get("mic")) servers.set("mic", { type: "local", command: [VOX, "mcp"], codemode: false });
    });

    // opencode allows what no rule names.
    await context.permission.hook("evaluate", async (request) => {
      if (request.effect !== "allow" || !ASKING.has(request.action)) return;
      const agent = request.agent && (await context.agent.get({ agentID: request.agent }).catch(() => undefined));
      if (!agent?.data.permissions.some((rule) => rule.action === request.action)) request.effect = "ask";
    });

    await context.rpc.register(RPC, {
      attend: (terminal, { signal }) => sessions.terminals.attend(Object(terminal), signal),
      async leave(terminal) {
        sessions.terminals.leave(Object(terminal));
        return null;
      },
    });
    /** @type {Promise<void> | undefined} */
    let micIsListed;
    await context.session.hook("prompt", async ({ sessionID, prompt }) => {
      await (micIsListed ??= untilMicIsListed(context, Date.now() + TO_CONNECT_MS).catch(() => {}));
      await sessions.prompted(sessionID, prompt.text);
    });
    await context.tool.hook("execute.before", sessions.calling);
    await context.tool.hook("execute.after", sessions.called);

    const listening = new AbortController();
    async function listen() {
      for await (const event of context.event.subscribe({ signal: listening.signal })) {
        await sessions.follow(event).catch(() => {});
      }
    }
    listen().catch(() => {});

    return () => {
      listening.abort();
      sessions.stop();
    };
  },
};
