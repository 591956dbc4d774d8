import { post, readLines } from "../../gateway.js";

/** Keeps what is overheard from ending a wait while a message is being written for it. */
export class DraftHold {
  /** @type {AbortController?} */
  #hangUp = null;
  #changed;
  isInForce = false;

  /** @param {() => void} changed */
  constructor(changed) {
    this.#changed = changed;
    addEventListener("pagehide", () => this.want(false));
  }

  /** @param {boolean} isWanted */
  want(isWanted) {
    if (!isWanted) this.#hangUp?.abort();
    else if (!this.#hangUp || this.#hangUp.signal.aborted) void this.#hold();
  }

  async #hold() {
    const hangUp = (this.#hangUp = new AbortController());
    try {
      await readLines(await post("draft", {}, hangUp.signal), () => this.#set(true));
    } catch {
      // It is asked for again at the next key or change.
    }
    hangUp.abort();
    if (this.#hangUp === hangUp) this.#set(false);
  }

  /** @param {boolean} isInForce */
  #set(isInForce) {
    this.isInForce = isInForce;
    this.#changed();
  }
}
