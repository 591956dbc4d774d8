// Record, stop, correct, and then send or discard.

import {
  button,
  newNote,
  relabel,
  setOptions,
  setVital,
  tell,
  tellFailure,
} from "../../controls.js";
import { h, sentences, setSentence, setText } from "../../dom.js";
import { ask } from "../../gateway.js";
import { section } from "../../pieces.js";
import { latest, on } from "../../store.js";
import { clock, dotted } from "../../words.js";
import { Recording } from "./recording.js";

const PHASES = {
  idle: ["Record a message", "You can correct it before it goes."],
  opening: ["Opening the microphone…", "Wait for the tone."],
  open: ["Recording", "Press stop when you have finished."],
  recognizing: ["Making out the words…", "The microphone has closed."],
};

export function message() {
  const [state, advice, level] = [
    h("h3", { "aria-live": "polite" }),
    h("p", "about"),
    h("span", "level"),
  ];
  const [recordNote, sendNote, problems] = [newNote(), newNote(), sentences("problems")];
  const draft = h("textarea", {
    rows: "5",
    dir: "auto",
    "aria-label": "Your message",
    placeholder: "What you say appears here. You can also type.",
  });
  /** @type {Recording?} */
  let recording = null;

  /** @param {keyof typeof PHASES} phase */
  const show = (phase) => {
    setText(state, PHASES[phase][0]);
    setText(advice, PHASES[phase][1]);
    relabel(
      record,
      phase === "idle" ? "Record" : "Stop recording",
      phase === "idle" ? "microphone" : "stop",
    );
    record.classList.toggle("danger", phase !== "idle");
    for (const closer of [record, discard]) setVital(closer, phase !== "idle");
    if (phase !== "open") level.style.removeProperty("--level");
  };
  const begin = async () => {
    recording = new Recording();
    show("opening");
    try {
      const heard = await recording.run(show, (peak) =>
        level.style.setProperty("--level", String(Math.sqrt(peak))),
      );
      if (heard) draft.value = [draft.value.trimEnd(), heard.text].filter(Boolean).join(" ");
      if (heard?.cut_short) tell(recordNote, heard.cut_short, true);
    } catch (error) {
      tellFailure(recordNote, error);
    }
    recording = null;
    to.redraw();
    show("idle");
  };
  const record = button(
    { label: "Record", icon: "microphone", look: "round primary big" },
    recordNote,
    () => (recording ? recording.finish() : void begin()),
  );

  const to = recipients(() => Boolean(recording || draft.value.trim()));
  draft.addEventListener("input", to.redraw);
  const send = button({ label: "Send", look: "primary" }, sendNote, async () => {
    if (recording) throw new Error("Stop the recording first, and check its words.");
    const text = draft.value;
    if (!text.trim()) throw new Error("There is nothing to send. Record or type something.");
    await ask("send", { text, waiter: Number(to.menu.value) });
    if (draft.value === text) draft.value = "";
    to.redraw();
    return "Sent.";
  });
  const discard = button({ label: "Discard" }, sendNote, () => {
    recording?.discard();
    draft.value = "";
    to.redraw();
  });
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
    h("div", "row", send, discard),
    sendNote,
  );
  return section("Message", { feed: "listening", service: "conversation" }, card);
}

/**
 * Who is waiting for words, the latest first. Words begun for one never pass to another unasked.
 * @param {() => boolean} isBegun
 */
function recipients(isBegun) {
  const menu = h("select");
  const choice = h("label", "row", h("span", "about", "To"), menu);
  const nobody = setSentence(
    h("p", "hint"),
    "Nobody is waiting for it yet. An agent asks with `vox listen --wait`.",
  );
  const redraw = () => {
    const waiters = latest("listening")?.waiters;
    if (!waiters) return;
    const named = waiters.toReversed().map((waiter) => {
      const label = dotted(waiter.project || "A shell", `waiting since ${clock(waiter.since)}`);
      return /** @type {[string, string]} */ ([String(waiter.id), label]);
    });
    const hasLeft = menu.value && !named.some(([id]) => id === menu.value);
    if (hasLeft && isBegun())
      named.unshift([menu.value, "It has stopped waiting. Choose another."]);
    setOptions(menu, named);
    nobody.hidden = waiters.length > 0;
    choice.hidden = !nobody.hidden;
  };
  on("listening", redraw);
  return { element: h("div", {}, choice, nobody), menu, redraw };
}
