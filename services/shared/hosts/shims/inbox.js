// The agent's end of the launcher's channel: a socket that takes one JSON message a connection.

import { readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";

/** @typedef {{ text: string, interrupt?: undefined } | { interrupt: true }} Message */

/** What the launcher wrote beside this file. */
export const launch = JSON.parse(readFileSync(new URL("launch.json", import.meta.url), "utf8"));

/**
 * Hands each message to `take`, one at a time. Returns the way to stop.
 * @param {(message: Message) => unknown} take
 */
export function listen(take) {
  /** @type {Promise<unknown>} */
  let last = Promise.resolve();
  const server = createServer((connection) => {
    let line = "";
    connection.setEncoding("utf8");
    connection.on("data", (text) => (line += text));
    connection.on("error", () => {});
    // A message that fails gets no receipt, which is how the user learns of it.
    connection.on("end", () => (last = last.then(() => take(JSON.parse(line))).catch(() => {})));
  });
  rmSync(launch.inbox, { force: true });
  server.on("error", () => {});
  server.listen(launch.inbox).unref();
  return () => void server.close();
}
