// Keeps the stream of updates open, through restarts and lost tunnels.

import { readLines } from "./gateway.js";
import { addressOf, greet } from "./secret.js";
import { latest, publish } from "./store.js";

/** Three missed heartbeats. */
const SILENCE_MS = 16_000;
const RETRY_MS = { lost: 500, refused: 5000 };

/** A browser has six connections for all tabs, so of the hidden ones only one stays connected. */
let isKeeper = false;
const isWanted = () => isKeeper || !document.hidden;

export async function stayConnected() {
  void navigator.locks.request("keeper", () => {
    isKeeper = true;
    document.dispatchEvent(new Event("visibilitychange"));
    return new Promise(() => {});
  });
  publish("connection", { ok: "connecting" });
  for (let again = false; ; again = true) {
    while (!isWanted()) await nextVisibility();
    const found = await greet();
    if (found === "up") await follow(again);
    const state = found === "refused" ? "refused" : "lost";
    publish("connection", { ok: isWanted() ? state : "connecting" });
    if (isWanted()) await new Promise((resolve) => setTimeout(resolve, RETRY_MS[state]));
  }
}

function nextVisibility() {
  return new Promise((resolve) => {
    document.addEventListener("visibilitychange", resolve, { once: true });
  });
}

/** @param {boolean} again */
async function follow(again) {
  const hangUp = new AbortController();
  const { signal } = hangUp;
  document.addEventListener("visibilitychange", () => isWanted() || hangUp.abort(), { signal });
  const patience = () => setTimeout(() => hangUp.abort(), SILENCE_MS);
  let timer = patience();
  try {
    await readLines(await fetch(addressOf(`updates?again=${again}`), { signal }), (update) => {
      clearTimeout(timer);
      timer = patience();
      if (update.feed === "edition") {
        const isSame = (latest("edition") ?? update.ok) === update.ok;
        publish("connection", { ok: isSame ? "up" : "outdated" });
        if (!isSame) return;
      }
      if (update.same) {
        update.ok = /** @type {unknown[]} */ (latest(update.feed))
          .slice(0, update.same)
          .concat(update.ok);
      }
      if (update.feed) publish(update.feed, update);
    });
  } catch {
    // However it broke, the cure is to connect again.
  } finally {
    clearTimeout(timer);
    hangUp.abort();
  }
}
