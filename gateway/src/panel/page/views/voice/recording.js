import { ask, post, readLines } from "../../gateway.js";

/** One press of Record. The microphone is open only for as long as its request is. */
export class Recording {
  #id = crypto.randomUUID();
  #hangUp = new AbortController();
  #isOpen = false;

  /**
   * Gives the words, or null if they were discarded.
   * @param {(phase: "open" | "recognizing") => void} onPhase
   * @param {(peak: number) => void} onLevel
   */
  async run(onPhase, onLevel) {
    /** @type {import("../../types.js").Outcome<{ text: string, cut_short: string? }>} */
    let outcome = { error: "The recording broke off. Try again." };
    // A page that is kept for the Back button may keep its requests too.
    addEventListener("pagehide", () => this.discard(), { once: true });
    try {
      await readLines(await post("record", { id: this.#id }, this.#hangUp.signal), (news) => {
        if ("level" in news) return onLevel(news.level);
        if (!("phase" in news)) return void (outcome = news);
        this.#isOpen = true;
        return onPhase(news.phase === "recognizing" ? "recognizing" : "open");
      });
    } catch (error) {
      if (this.#hangUp.signal.aborted) return null;
      if (!this.#isOpen) throw error;
    }
    if (!outcome.ok) throw new Error(outcome.error);
    return outcome.ok;
  }

  /** The microphone closes even if the panel cannot be asked for the words. */
  async finish() {
    if (!this.#isOpen) return this.discard();
    try {
      await ask("finish_recording", { id: this.#id });
    } catch (error) {
      this.discard();
      throw error;
    }
  }

  discard() {
    this.#hangUp.abort();
  }
}
