// Why Vox is saying nothing, when that is not for a snooze.

import { button } from "../../controls.js";
import { h, setText } from "../../dom.js";
import { ask } from "../../gateway.js";
import { icon } from "../../icons.js";
import { newNote } from "../../notes.js";
import { latest, onAny } from "../../store.js";
import { listed } from "../../words.js";

/**
 * @param {import("../../types.js").Presence} [presence]
 * @returns {string[]} A headline and what follows from it, or nothing at the desk.
 */
function reason(presence) {
  switch (presence?.state) {
    case "meeting": {
      const { recorders } = presence;
      const who = listed(recorders) || "Another program";
      const cause = `${who} ${recorders.length > 1 ? "are" : "is"} using the microphone.`;
      return ["Vox is silent: you are in a meeting", `${cause} What waits is still shown here.`];
    }
    case "do_not_disturb":
      return ["Vox is silent: do-not-disturb is on", "Notices are held until you turn it off."];
    case "away":
      return ["Vox takes you to be away", "The screen where it sounds is locked or idle."];
    default:
      return [];
  }
}

export function quiet() {
  const [headline, detail] = [h("strong"), h("p")];
  const note = newNote(() => latest("presence"));
  const ignore = button({ label: "That is no meeting" }, note, async () => {
    const stored = latest("settings")?.settings.find((it) => it.name === "presence.ignore");
    const names = [stored?.value, ...(latest("presence")?.recorders ?? [])].filter(Boolean);
    await ask("set", { name: "presence.ignore", value: names.join(", "), root: null });
  });
  const words = h("div", "grow", headline, detail);
  const card = h(
    "div",
    { class: "card quiet", hidden: "" },
    h("div", "head", icon("hush"), words, ignore),
    note,
  );
  onAny(["presence", "playback"], () => {
    const presence = latest("presence");
    const [what, why] = reason(presence);
    setText(headline, what);
    setText(detail, why);
    card.hidden = !what;
    // The setting is read where the speaker is.
    ignore.hidden = presence?.state !== "meeting" || latest("playback")?.place !== "here";
  });
  return h("section", { "aria-label": "Presence", "aria-live": "polite" }, card);
}
