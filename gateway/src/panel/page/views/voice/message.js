// Record, stop, correct, and then send or discard.

import { sentences } from "../../advice.js";
import { button, relabel, setOptions, setVital } from "../../controls.js";
import { h, setSentence, setText } from "../../dom.js";
import { ask } from "../../gateway.js";
import { brief, newNote, tellFailure } from "../../notes.js";
import { section } from "../../pieces.js";
import { keepOverReload } from "../../secret.js";
import { latest, on } from "../../store.js";
import { clock, dotted } from "../../words.js";
import { DraftHold } from "./draft.js";
import { Recording } from "./recording.js";

const PHASES = {
  idle: ["Record a message", "You can correct it before it goes."],
  opening: ["Opening the microphone…", "Wait for the tone."],
  open: ["Recording", "Press stop when you have finished."],
  recognizing: ["Making out the words…", "The microphone has closed."],
};

const HINTS = {
  nobody: "Nobody is waiting for it yet. An agent asks with `vox listen --wait`.",
  held: "Until you send or discard this, nothing that is overheard goes in its place.",
  left: "The agent that this was for has stopped waiting, and did not get it. It may have been given other words.",
};

export function message() {
  const [state, advice, level] = [
    h("h3", { "aria-live": "polite" }),
    h("p", "about"),
    h("span", "level"),
  ];
  const isBegun = () => Boolean(recording || draft.value.trim());
  const recordNote = newNote(() => [isBegun(), latest("listening")?.problem]);
  const sendNote = newNote(() => [isBegun(), Boolean(recording), to.menu.value]);
  const problems = sentences("problems");
  const draft = h("textarea", {
    rows: "5",
    dir: "auto",
    "aria-label": "Your message",
    placeholder: "What you say appears here. You can also type.",
  });
  /** @type {Recording?} */
  let recording = null;
  let [discarded, isSending] = ["", false];
  draft.value = keepOverReload("message", () => draft.value);

  /** @param {keyof typeof PHASES} phase */
  const show = (phase) => {
    setText(state, PHASES[phase][0]);
    setText(advice, PHASES[phase][1]);
    relabel(
      record,
      phase === "idle" ? "Record" : "Stop recording",
      phase === "idle" ? "microphone" : "stop",
    );
    relabel(discard, phase === "idle" ? "Discard" : "Discard the recording");
    record.classList.toggle("danger", phase !== "idle");
    for (const closer of [record, discard]) setVital(closer, phase !== "idle");
    if (phase !== "open") level.style.removeProperty("--level");
  };
  const begin = async () => {
    /** @type {unknown} */
    let trouble;
    recording = new Recording();
    show("opening");
    changed();
    try {
      const heard = await recording.run(show, (peak) =>
        level.style.setProperty("--level", String(Math.sqrt(peak))),
      );
      if (heard) draft.value = [draft.value.trimEnd(), heard.text].filter(Boolean).join(" ");
      trouble = heard?.cut_short;
    } catch (error) {
      trouble = error;
    }
    recording = null;
    show("idle");
    changed();
    if (trouble) tellFailure(recordNote, trouble);
  };
  const record = button(
    { label: "Record", icon: "microphone", look: "round primary big" },
    recordNote,
    () => (recording ? recording.finish() : void begin()),
  );

  const to = recipients(isBegun, () => isSending);
  const changed = () => {
    if (isBegun()) discarded = "";
    undo.hidden = !discarded;
    to.redraw();
  };
  draft.addEventListener("input", changed);
  const send = button({ label: "Send", look: "primary" }, sendNote, async () => {
    if (recording) throw new Error("Stop the recording first, and check its words.");
    const text = draft.value;
    if (!text.trim()) throw new Error("There is nothing to send. Record or type something.");
    if (to.isToChoose()) throw new Error("Choose who gets it now.");
    isSending = true;
    try {
      await ask("send", { text, waiter: Number(to.menu.value) });
      if (draft.value === text) draft.value = "";
    } finally {
      isSending = false;
      changed();
    }
    return brief("Sent.", () => !isBegun());
  });
  const discard = button({ label: "Discard" }, sendNote, () => {
    if (recording) return recording.discard();
    [discarded, draft.value] = [draft.value || discarded, ""];
    return changed();
  });
  const undo = button({ label: "Undo" }, sendNote, () => {
    draft.value = discarded;
    changed();
    draft.focus();
  });
  changed();
  show("idle");
  on("listening", ({ problem }) => problems.show(problem ? [problem] : []));
  const head = h(
    "div",
    "head",
    h("span", "recorder", level, record),
    h("div", "grow", state, advice),
  );
  const card = h(
    "div",
    "card",
    head,
    recordNote,
    problems.element,
    draft,
    to.element,
    h("div", "row", send, discard, undo),
    sendNote,
  );
  return section("Message", { feed: "listening", service: "conversation" }, card);
}

/**
 * Who is waiting for words, the latest first. Words begun for one never pass to another unasked.
 * @param {() => boolean} isBegun
 * @param {() => boolean} isSending A waiter also leaves because it has got the message.
 */
function recipients(isBegun, isSending) {
  const menu = h("select");
  const choice = h("label", "row", h("span", "about", "To"), menu);
  const hint = h("p", { class: "hint", role: "status" });
  let hasLeft = false;
  const describe = () => {
    if (isSending()) return;
    const held = hold.isInForce ? HINTS.held : "";
    setSentence(hint, hasLeft ? HINTS.left : choice.hidden ? HINTS.nobody : held);
  };
  const hold = new DraftHold(describe);
  const redraw = () => {
    const waiters = latest("listening")?.waiters;
    if (!waiters) return;
    const named = waiters.toReversed().map((waiter) => {
      const label = dotted(waiter.project || "A shell", `waiting since ${clock(waiter.since)}`);
      return /** @type {[string, string]} */ ([String(waiter.id), label]);
    });
    hasLeft = isBegun() && Boolean(menu.value) && !named.some(([id]) => id === menu.value);
    if (hasLeft) named.unshift([menu.value, "It has stopped waiting. Choose another."]);
    setOptions(menu, named);
    choice.hidden = waiters.length === 0;
    hold.want(isBegun() && waiters.some((waiter) => !waiter.session));
    describe();
  };
  const isToChoose = () => hasLeft && !choice.hidden;
  menu.addEventListener("change", redraw);
  on("listening", redraw);
  return { element: h("div", "stack tight", choice, hint), menu, redraw, isToChoose };
}
