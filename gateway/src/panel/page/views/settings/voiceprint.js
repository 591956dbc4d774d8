// Teaching Vox whose voice may approve.

import { button, carefulButton, relabel } from "../../controls.js";
import { h, setText } from "../../dom.js";
import { ask } from "../../gateway.js";
import { lasting, newNote, tell } from "../../notes.js";
import { section } from "../../pieces.js";
import { latest, on } from "../../store.js";

export function voiceprint() {
  const [about, passage, note] = [
    h("p"),
    h("p", "question"),
    newNote(() => latest("listening")?.has_voiceprint),
  ];
  passage.hidden = true;
  const add = button({ label: "Learn my voice", look: "primary" }, note, async () => {
    passage.hidden = false;
    tell(
      note,
      lasting("After the tone, read this in your usual voice.", () => true),
    );
    await ask("add_voiceprint").finally(() => (passage.hidden = true));
    return "Vox knows your voice.";
  });
  const check = button({ label: "Check" }, note, () => {
    tell(
      note,
      lasting("After the tone, say a sentence.", () => true),
    );
    return ask("check_voiceprint");
  });
  const remove = carefulButton("Forget", note, async () => {
    await ask("remove_voiceprint");
  });
  on("listening", ({ has_voiceprint: isKnown, voiceprint_text: text }) => {
    setText(passage, text);
    setText(
      about,
      isKnown
        ? "Only your voice can approve, send a prompt or launch."
        : "Anyone in the room can answer by voice. It takes 15 seconds to let only yours.",
    );
    relabel(add, isKnown ? "Learn it again" : "Learn my voice");
    check.hidden = !isKnown;
    remove.hidden = !isKnown;
  });
  const card = h("div", "card", about, h("div", "row", add, check, remove), note, passage);
  return section("Voiceprint", { feed: "listening", service: "conversation", isInner: true }, card);
}
