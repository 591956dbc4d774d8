// Gives a launched opencode 2 what the launcher sends.

/** @import { Plugin } from "@opencode/plugin/tui" */

import { randomBytes } from "node:crypto";

import { listen } from "../inbox.js";

const MOST_TRIES = 3;

/**
 * A busy server can close a connection just as it is used again.
 * @template T
 * @param {() => Promise<T>} call
 * @returns {Promise<T>}
 */
function retrying(call, tries = MOST_TRIES) {
  return call().catch((error) => {
    if (tries === 1 || error?.reason !== "Transport") throw error;
    return retrying(call, tries - 1);
  });
}

/** opencode takes a prompt of one id only once. Its own ids begin with 48 bits of the time, so that they sort. */
function newMessageID() {
  const time = BigInt.asUintN(48, BigInt(Date.now()) << 12n);
  return `msg_${time.toString(16).padStart(12, "0")}${randomBytes(7).toString("hex")}`;
}

/** @type {Plugin.Definition} */
export default {
  id: "vox-profile",
  setup({ client, data, ui }) {
    /** @type {string | undefined} The session that was shown last. */
    let sessionID;

    async function open() {
      const { id } = await retrying(() => client.session.create({ location: data.location.default() }));
      ui.router.navigate({ type: "session", sessionID: id });
      return id;
    }

    return listen(async (message) => {
      const route = ui.router.current();
      sessionID = route.type === "session" ? data.session.root(route.sessionID) : (sessionID ?? (await open()));
      const [to, id] = [{ sessionID }, newMessageID()];
      if (message.interrupt) await retrying(() => client.session.interrupt(to));
      else await retrying(() => client.session.prompt({ ...to, id, text: message.text }));
    });
  },
};
