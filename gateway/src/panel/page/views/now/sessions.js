import { h, rows, sentences, setText } from "../../dom.js";
import { ask } from "../../gateway.js";
import { empty, newBadge, section } from "../../pieces.js";
import { latest, on, onAny } from "../../store.js";
import { age, capital, dotted, tint } from "../../words.js";

/** @import { Session, Voicing } from "../../types.js" */

/** The most pressing first. */
const ORDER = ["waiting", "working", "idle"];
const AGE_EVERY_MS = 20_000;

export const TONES = /** @type {const} */ ({
  waiting: "attention",
  working: "busy",
  idle: "plain",
  ended: "plain",
});

export function sessions() {
  const [list, problems] = [h("ul", "cards"), sentences("problems")];
  const none = empty(
    "agent",
    "No agents yet",
    "Run `vox install` once and `vox enable` in a repo. Agents that you start there appear here.",
  );
  const show = rows(list, (/** @type {Session} */ it) => it.voicing.variant, card);
  const redraw = () => {
    const now = latest("sessions");
    if (!now) return;
    show(now.sessions.toSorted((a, b) => ORDER.indexOf(a.state) - ORDER.indexOf(b.state)));
    none.hidden = now.sessions.length > 0;
    problems.show(now.problems);
  };
  on("synth", () => voiceNames.clear());
  onAny(["sessions", "synth"], redraw);
  setInterval(redraw, AGE_EVERY_MS);
  return section(
    "Agents",
    { feed: "sessions", service: "conversation" },
    problems.element,
    none,
    list,
  );
}

/** @type {Map<string, Promise<string?>>} */
const voiceNames = new Map();

/**
 * Only synth knows which voice a session's settings come to.
 * @param {Voicing} voicing
 */
function voiceName(voicing) {
  const key = JSON.stringify(voicing);
  const name = voiceNames.get(key) ?? ask("voice_name", voicing).catch(() => null);
  voiceNames.set(key, name);
  return name;
}

/** @returns {import("../../dom.js").Row<Session>} */
function card() {
  const [initial, project, about] = [
    h("span", { class: "avatar", "aria-hidden": "true" }),
    h("h3"),
    h("p", "about"),
  ];
  const [badge, question] = [newBadge(), h("p", { class: "question", dir: "auto" })];
  const head = h("div", "head", initial, project, badge.element, about);
  const element = h("li", "card session", head, question);
  /** @type {Session} */
  let shown;
  /** @type {string?} */
  let voice = null;
  const describe = () => {
    const { host, worktree, held } = shown;
    setText(about, dotted(host, worktree, voice && `voice:\u00a0${voice}`, held && "notice held"));
  };
  return {
    element,
    update(session) {
      shown = session;
      const name = session.project || "No project";
      element.dataset.state = session.state;
      tint(initial, name);
      setText(initial, /[\p{L}\p{N}]/u.exec(name)?.[0].toUpperCase());
      setText(project, name);
      setText(question, session.waiting_for);
      badge.show(dotted(capital(session.state), age(session.since)), TONES[session.state]);
      describe();
      void voiceName(session.voicing).then((named) => {
        if (shown === session) voice = named ?? session.voicing.voice;
        return describe();
      });
    },
  };
}
