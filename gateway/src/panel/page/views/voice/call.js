// Starting and ending a call, with its captions.

import { button, newNote, relabel, setOptions } from "../../controls.js";
import { h, rows, sentences, setText } from "../../dom.js";
import { ask } from "../../gateway.js";
import { newBadge, newWords, section } from "../../pieces.js";
import { latest, on } from "../../store.js";
import { dotted } from "../../words.js";

/** @import { Call, Turn } from "../../types.js" */

/** @type {Record<Call["state"], [string, import("../../pieces.js").Tone]>} */
const STATES = {
  connecting: ["Connecting", "plain"],
  listening: ["Listening", "good"],
  thinking: ["Thinking", "busy"],
  speaking: ["Speaking", "busy"],
  summing_up: ["Summing up", "plain"],
  ended: ["Ended", "plain"],
};
const SPEAKERS = { user: "You", assistant: "Assistant", vox: "Vox" };

/** @param {Call | null | undefined} it */
const isLive = (it) => Boolean(it && it.state !== "ended" && it.state !== "summing_up");

export function call() {
  const [title, about, badge] = [h("h3"), h("p", "about"), newBadge()];
  const [note, problems] = [newNote(), sentences("problems")];
  const topic = h("input", { placeholder: "A topic, if you like", "aria-label": "Topic" });
  const subject = h("select", { "aria-label": "About" });
  const choices = h("div", { class: "row", role: "group" }, topic, subject);
  const toggle = button(
    { label: "Start a call", icon: "call", look: "round primary big" },
    note,
    async () => {
      if (isLive(latest("call"))) await ask("stop_call");
      else await ask("start_call", { topic: topic.value, session: subject.value });
    },
  );
  on("sessions", ({ sessions }) => {
    const named = sessions
      .filter((it) => it.id)
      .map(
        (it) => /** @type {[string, string]} */ ([it.id, dotted(it.project, it.worktree, it.host)]),
      );
    setOptions(subject, [["", "The latest session"], ...named]);
  });
  on("call", (now) => {
    relabel(toggle, isLive(now) ? "End the call" : "Start a call", isLive(now) ? "stop" : "call");
    toggle.classList.toggle("danger", isLive(now));
    choices.hidden = isLive(now);
    setText(title, isLive(now) ? "On a call" : "Talk it over");
    setText(
      about,
      isLive(now) ? dotted(now?.project, now?.topic) : "A spoken conversation about the work.",
    );
    badge.element.hidden = !now;
    if (now) badge.show(...STATES[now.state]);
    problems.show(now?.problem ? [now.problem] : []);
  });
  const head = h("div", "head", toggle, h("div", "grow", title, about), badge.element);
  const card = h("div", "card", head, note, problems.element, choices, captions(), record());
  return section("Call", { feed: "call", service: "conversation" }, card);
}

function captions() {
  const list = h("ol");
  const box = h(
    "div",
    { class: "captions", role: "log", tabindex: "0", "aria-label": "Captions" },
    list,
  );
  const hint = h("p", "hint", "Captions appear here as you both speak.");
  const show = rows(
    list,
    (/** @type {Turn & { key: string }} */ it) => it.key,
    (first) => {
      const words = newWords();
      const element = h("li", first.role, h("span", "about", SPEAKERS[first.role]), words.element);
      return { element, update: words.show };
    },
  );
  on("call", (now) => {
    // Someone who has scrolled back to read is left there.
    const isAtEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 24;
    const turns =
      now?.turns.map((turn) => Object.assign({ key: `${now.id} ${turn.number}` }, turn)) ?? [];
    show(turns);
    hint.hidden = turns.length > 0;
    box.hidden = !hint.hidden;
    if (isAtEnd) box.scrollTop = box.scrollHeight;
  });
  return h("div", {}, hint, box);
}

/** What a call leaves behind. */
function record() {
  const [notes, summary] = [sentences("notes"), h("p", "summary")];
  const element = h("details", {}, h("summary", {}, "Notes and summary"), notes.element, summary);
  on("call", (now) => {
    notes.show(now?.notes ?? []);
    setText(summary, now?.summary);
    element.hidden = !now?.summary && !now?.notes.length;
  });
  return element;
}
