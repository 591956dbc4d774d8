// Holds a launched opencode to its profile, and gives it what the launcher sends.

/** @import { Plugin } from "@opencode-ai/plugin" */

import { listen, launch } from "./inbox.js";

/** @type {Plugin} */
export const VoxLaunch = async ({ client }) => {
  /** @type {string | undefined} The session that the user last wrote in. */
  let id;

  async function open() {
    const sessionID = (await client.session.create({ throwOnError: true })).data.id;
    /** @type {any} This client's types lack the event. */
    const body = { type: "tui.session.select", properties: { sessionID } };
    await client.tui.publish({ body });
    return sessionID;
  }

  const stop = listen(async (message) => {
    id ??= await open();
    if (message.interrupt) await client.session.abort({ path: { id } });
    else await client.session.promptAsync({ path: { id }, body: { parts: [{ type: "text", text: message.text }] } });
  });

  return {
    async config(config) {
      config.permission = launch.rules;
      // An agent's own rules would come after the profile's, and so win.
      for (const agent of Object.values(config.agent ?? {})) delete agent?.permission;
    },

    async "chat.message"({ sessionID }) {
      if (sessionID === id) return;
      const session = (await client.session.get({ path: { id: sessionID } })).data;
      if (session && !session.parentID) id = sessionID;
    },

    async dispose() {
      stop();
    },
  };
};
