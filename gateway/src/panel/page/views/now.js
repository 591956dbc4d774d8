// Who is waiting, and what is sounding.

import { h, setText } from "../dom.js";
import { view } from "../pieces.js";
import { latest, onAny } from "../store.js";
import { counted } from "../words.js";
import { quiet } from "./now/quiet.js";
import { sessions } from "./now/sessions.js";
import { snooze, speech } from "./now/speech.js";
import { deck } from "./player/deck.js";

export function now() {
  const lead = h("p", { class: "lead", role: "status" });
  onAny(["sessions"], () => setText(lead, summary(latest("sessions")?.sessions)));
  const agents = h("div", "stack", sessions());
  const sound = h("div", "stack", speech(), deck("small"), snooze());
  return view("Now", lead, quiet(), h("div", "columns", agents, sound));
}

/** @param {import("../types.js").Session[]} [all] */
function summary(all) {
  if (!all) return "There is no word of your agents.";
  const [waiting = 0, working = 0] = ["waiting", "working"].map(
    (state) => all.filter((session) => session.state === state).length,
  );
  if (waiting)
    return `${counted(waiting, "agent")} ${waiting === 1 ? "is" : "are"} waiting for you.`;
  return working ? `Nobody needs you. ${counted(working, "agent")} at work.` : "Nobody needs you.";
}
