import { sentences } from "../../advice.js";
import { button, enable } from "../../controls.js";
import { h, setText } from "../../dom.js";
import { ask } from "../../gateway.js";
import { icon } from "../../icons.js";
import { brief, newNote } from "../../notes.js";
import { newWords, section } from "../../pieces.js";
import { failureOf, latest, on, onAny } from "../../store.js";
import { clock, dotted } from "../../words.js";

export function speech() {
  const [who, about, words] = [h("h3"), h("p", "about"), newWords()];
  const isSounding = () => card.classList.contains("sounding");
  const [note, problems] = [newNote(isSounding), sentences("problems")];
  const hush = button({ label: "Hush", icon: "hush" }, note, async () => {
    const { cut, dropped } = await ask("hush");
    return cut || dropped ? "" : brief("Nothing was being said.", () => !isSounding());
  });
  const bars = h("span", "bars", h("i"), h("i"), h("i"), h("i"));
  const head = h("div", "head", bars, h("div", "grow", who, about), hush);
  /** @type {HTMLElement} */
  const card = h("div", "card speech", head, words.element, note, problems.element);
  onAny(["history", "speaker"], () => {
    const [lines, speaker] = [latest("history") ?? [], latest("speaker")];
    const line = lines.findLast((it) => it.delivery === "playing");
    const queued = lines.filter((it) => it.delivery === "queued").length;
    // What another box says is in its own history.
    card.classList.toggle("sounding", Boolean(line || speaker?.box));
    setText(who, isSounding() ? line?.project || speaker?.box || "Vox" : "Quiet");
    const idle = failureOf("history")
      ? "The words are unknown while synth is away"
      : "Nothing is being said";
    setText(
      about,
      dotted(line?.voice, queued > 0 && `${queued} waiting`) || (isSounding() ? "" : idle),
    );
    words.element.hidden = !line;
    if (line) words.show(line);
    follow(words.element);
    problems.show(speaker?.problems ?? []);
  });
  return section("Speaking", { feed: "speaker", service: "playback" }, card);
}

/**
 * Keeps the word that is being said in sight, in a box too small for them all.
 * @param {HTMLElement} box
 */
function follow(box) {
  const rest = box.lastElementChild;
  if (rest instanceof HTMLElement) box.scrollTop = rest.offsetTop - box.clientHeight / 2;
}

const heldUntil = () => latest("sessions")?.quiet_until;

export function snooze() {
  const [state, note] = [h("h3"), newNote(heldUntil)];
  /** @type {(label: string, minutes: number) => HTMLElement} */
  const forThisLong = (label, minutes) =>
    button({ label }, note, async () => {
      const until = await ask("snooze", { minutes });
      const words = until && !minutes ? "The quiet hours go on. They are `quiet_hours`." : "";
      return brief(words, () => Boolean(heldUntil()));
    });
  const end = forThisLong("End", 0);
  const lengths = [
    forThisLong("15 min", 15),
    forThisLong("1 hour", 60),
    forThisLong("4 hours", 240),
  ];
  const choices = h(
    "div",
    { class: "row even", role: "group", "aria-label": "Snooze for" },
    ...lengths,
    end,
  );
  const card = h("div", "card snooze", h("div", "head", icon("moon"), state), choices, note);
  on("sessions", ({ quiet_until: until }) => {
    setText(state, until ? `Notices are held until ${clock(until)}` : "Hold notices for a while");
    card.classList.toggle("on", Boolean(until));
    enable(end, Boolean(until));
  });
  return section("Snooze", { feed: "sessions", service: "conversation" }, card);
}
