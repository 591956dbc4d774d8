// Starting and ending a call, with its captions.

import { sentences } from "../../advice.js";
import { button, enable, relabel, setOptions, setVital, submitOnEnter } from "../../controls.js";
import { h, rows, setText } from "../../dom.js";
import { ask } from "../../gateway.js";
import { setMarkdown } from "../../markdown.js";
import { brief, newNote } from "../../notes.js";
import { newBadge, newWords, section } from "../../pieces.js";
import { latest, on, onAny } from "../../store.js";
import { dotted, RECEIPTS } from "../../words.js";

/** @import { Call, Turn } from "../../types.js" */

/** @type {Record<Call["state"], [string, import("../../pieces.js").Tone]>} */
const STATES = {
  connecting: ["Connecting", "plain"],
  listening: ["Listening", "good"],
  hearing: ["Hearing you", "good"],
  thinking: ["Thinking", "busy"],
  speaking: ["Speaking", "busy"],
  summing_up: ["Summing up", "plain"],
  ended: ["Ended", "plain"],
};
const SPEAKERS = { user: "You", assistant: "Assistant", vox: "Vox" };
const EMPTY_PART = /^## .*\n\nNone\.\n/gm;

export function call() {
  const [title, about, badge] = [h("h3"), h("p", "about"), newBadge()];
  const [note, problems] = [newNote(() => isOn), sentences("problems")];
  const topic = h("input", { placeholder: "A topic, if you like", "aria-label": "Topic" });
  const subject = h("select", { "aria-label": "About" });
  const choices = h("div", { class: "row", role: "group" }, topic, subject);
  /** As last told, which is what the button shows. */
  let isOn = false;
  /** @type {string | undefined} */
  let before;
  const toggle = button(
    { label: "Start a call", icon: "call", look: "round primary big" },
    note,
    async () => {
      if (isOn) return void (await ask("stop_call"));
      // What went wrong with the call before says nothing of this one.
      problems.show([]);
      before = latest("call")?.id;
      await ask("start_call", { topic: topic.value, session: subject.value });
    },
  );
  submitOnEnter(topic, { click: () => isOn || toggle.click() });
  onAny(["sessions", "settings"], () => {
    const named = (latest("sessions")?.sessions ?? [])
      .filter((it) => it.id)
      .map((it) => /** @type {[string, string]} */ ([it.id, dotted(it.name, it.host)]));
    const project = latest("settings")?.project;
    setOptions(subject, [["", `The latest session${project ? ` in ${project}` : ""}`], ...named]);
  });
  on("call", (now) => {
    isOn = Boolean(now && now.state !== "ended" && now.state !== "summing_up");
    relabel(toggle, isOn ? "End the call" : "Start a call", isOn ? "stop" : "call");
    toggle.classList.toggle("danger", isOn);
    setVital(toggle, isOn);
    // A new call would take the place of the summary that is on its way.
    if (now?.state === "summing_up") enable(toggle, false);
    choices.hidden = isOn && !choices.contains(document.activeElement);
    setText(title, isOn ? "On a call" : "Talk it over");
    setText(
      about,
      isOn ? dotted(now?.project, now?.topic) : "A spoken conversation about the work.",
    );
    badge.element.hidden = !now;
    if (now) badge.show(...STATES[now.state]);
    problems.show(now?.problem && now.id !== before ? [now.problem] : []);
  });
  const head = h("div", "head", toggle, h("div", "grow", title, about), badge.element);
  const card = h("div", "card call", head, note, problems.element, choices, captions(), record());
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
  keepAtEnd(box, list);
  on("call", (now) => {
    const turns =
      now?.turns.map((turn) => Object.assign({ key: `${now.id} ${turn.number}` }, turn)) ?? [];
    show(turns);
    hint.hidden = turns.length > 0;
    box.hidden = !hint.hidden;
  });
  return h("div", {}, hint, box);
}

/**
 * Also when the box comes into sight. Someone who has scrolled back to read is left there.
 * @param {HTMLElement} box
 * @param {HTMLElement} content
 */
function keepAtEnd(box, content) {
  let [isFollowing, top] = [true, 0];
  box.addEventListener("scroll", () => {
    const isAtEnd = box.scrollHeight - box.scrollTop - box.clientHeight < 24;
    if (isAtEnd || box.scrollTop < top) isFollowing = isAtEnd;
    top = box.scrollTop;
  });
  new ResizeObserver(() => {
    isFollowing ||= box.clientHeight > 0 && box.scrollHeight === box.clientHeight;
    if (isFollowing) box.scrollTop = box.scrollHeight;
  }).observe(content);
}

/** What a call leaves behind. */
function record() {
  const [title, notes, summary] = [h("h3"), sentences("notes"), h("div", "summary")];
  const note = newNote(() => latest("call")?.id);
  const send = button({ label: "Send to its session" }, note, async () => {
    const { name, receipt } = await ask("send_call_notes");
    const id = latest("call")?.id;
    return brief(`${name}: ${RECEIPTS[receipt]}`, () => latest("call")?.id === id);
  });
  const element = h("div", "record", title, notes.element, summary, h("div", {}, send, note));
  on("call", (now) => {
    send.hidden = now?.state !== "ended" || !now.session;
    setText(title, now?.summary ? "Summary" : "Notes");
    // A summary has the notes in it.
    notes.show(now && !now.summary ? now.notes : []);
    setMarkdown(summary, now?.summary?.replace(EMPTY_PART, "") ?? "");
    element.hidden = !now?.summary && !now?.notes.length;
  });
  return element;
}
