// Gives a launched opencode 2 what the launcher sends.

/** @import { Plugin } from "@opencode/plugin/tui" */

import { listen } from "../inbox.js";

/** @type {Plugin.Definition} */
export default {
  id: "vox-profile",
  setup({ client, data, ui }) {
    /** @type {string | undefined} The session that was shown last. */
    let sessionID;

    async function open() {
      const { id } = await client.session.create({ location: data.location.default() });
      ui.router.navigate({ type: "session", sessionID: id });
      return id;
    }

    return listen(async (message) => {
      const route = ui.router.current();
      sessionID = route.type === "session" ? data.session.root(route.sessionID) : (sessionID ?? (await open()));
      if (message.interrupt) await client.session.interrupt({ sessionID });
      else await client.session.prompt({ sessionID, text: message.text });
    });
  },
};
