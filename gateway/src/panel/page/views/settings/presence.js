// Where Vox takes its user to be, beside the settings that decide it.

import { h, setSentence } from "../../dom.js";
import { section } from "../../pieces.js";
import { on } from "../../store.js";
import { capital } from "../../words.js";

export function presence() {
  const words = h("p", { role: "status" });
  on("presence", ({ summary }) => setSentence(words, `${capital(summary.replace(/\.$/, ""))}.`));
  const source = /** @type {const} */ ({ feed: "presence", service: "playback", isInner: true });
  return section("Where you are now", source, h("div", "card", words));
}
