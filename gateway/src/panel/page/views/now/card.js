// One session, launched or not: what it waits on, and a box for the user's words.

import { button, carefulButton, enable, submitOnEnter } from "../../controls.js";
import { h, rows, setText } from "../../dom.js";
import { ask } from "../../gateway.js";
import { brief, lasting, newNote, tell } from "../../notes.js";
import { newBadge } from "../../pieces.js";
import { age, capital, dotted, RECEIPTS, tint } from "../../words.js";
import { isDialog, requestRow } from "./request.js";

/** @import { Died, Launched, Request, Session, Voicing } from "../../types.js" */
/** @typedef {Died & Partial<Omit<Session, "state">> & { state: Launched["state"], agent?: Launched }} Shown */

const TONES = /** @type {const} */ ({
  waiting: "attention",
  working: "busy",
  idle: "plain",
  ended: "plain",
});

const AS_WORDS = "It goes as words, not as a command, with a mark before its slash.";

/** @type {Map<string, Promise<string?>>} */
export const voiceNames = new Map();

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

/** @param {Request} [dialog] */
function invitation(dialog) {
  if (!dialog) return "Tell it something";
  if (dialog.kind !== "choice") return "Why not, if you deny it";
  return dialog.questions.length > 1
    ? "A line for each question: labels, numbers or your own words"
    : "Labels or numbers with commas, or your own words";
}

/**
 * @param {(session: Shown, hasDraft: boolean) => void} drafted
 * @returns {import("../../dom.js").Row<Shown>}
 */
export function card(drafted) {
  const [initial, name, about] = [
    h("span", { class: "avatar", "aria-hidden": "true" }),
    h("h3"),
    h("p", "about"),
  ];
  const [badge, requests] = [newBadge(), h("div", "cards")];
  const note = newNote(() => [shown.state, shown.requests.map((it) => it.id), field.value === ""]);
  const [task, field] = [h("p", { class: "task", dir: "auto" }), h("textarea", { rows: "2" })];
  /** @type {Shown} */
  let shown;
  /** @type {string?} */
  let voice = null;
  /** @type {string | undefined} The dialog that was open when the words in the box were begun. */
  let begunAt;
  let hasDraft = false;
  const noteDraft = () => {
    if (!hasDraft) begunAt = shown.requests.find(isDialog)?.id;
    hasDraft = field.value !== "";
    drafted(shown, hasDraft);
  };

  /** @param {string} receipt */
  const remarkOn = (receipt) => {
    const [words, { state }] = [RECEIPTS[receipt] ?? "", shown];
    if (receipt === "delivered") return brief(words);
    return lasting(words, () => shown.state === state || shown.agent?.last_steer === receipt);
  };
  /** @param {(words: string) => Promise<any>} send */
  const withWords = async (send) => {
    const words = field.value;
    const receipt = await send(words);
    if (field.value === words) field.value = "";
    noteDraft();
    return receipt;
  };
  const send = button({ label: "Send", look: "primary" }, note, async () => {
    const dialog = shown.requests.find(isDialog);
    if (hasDraft && begunAt !== dialog?.id) {
      begunAt = dialog?.id;
      throw new Error("What it waits on changed while you typed. Look, and send again.");
    }
    const who = (dialog ?? shown.requests[0])?.id ?? shown.id;
    const isSlashed = Boolean(shown.launch) && !dialog && field.value.trimStart().startsWith("/");
    const remark = remarkOn(await withWords((text) => ask("reply", { who, text })));
    return isSlashed ? { ...remark, words: `${remark.words} ${AS_WORDS}` } : remark;
  });
  const jump = button({ label: "Jump" }, note, () => ask("jump", { who: shown.id }));
  const interrupt = button({ label: "Interrupt" }, note, async () => {
    if (!shown.launch) {
      const receipt = await ask("interrupt", { who: shown.id });
      const words = receipt === "delivered" ? "" : "It has not said that it has stopped.";
      return lasting(words, () => shown.state !== "idle" && shown.state !== "ended");
    }
    const dropped = (await ask("interrupt_agent", { id: shown.launch })).dropped_texts;
    if (dropped.length === 0) return "";
    field.value = [...dropped, field.value].join("\n").trim();
    noteDraft();
    return lasting("What was queued has not been sent. It is back in the box.", () => hasDraft);
  });
  const stop = carefulButton("Stop", note, async () => {
    await ask("stop_agent", { id: shown.launch });
  });
  submitOnEnter(field, { click: () => send.hidden || send.click() });
  field.addEventListener("input", noteDraft);

  const showRequests = rows(
    requests,
    (/** @type {Request} */ it) => it.id,
    (it) => requestRow(it, note, withWords),
  );
  const controls = h("div", { class: "row", role: "group" }, send, jump, interrupt, stop);
  const head = h("div", "head", initial, name, badge.element, about);
  const element = h("li", "card session", head, task, requests, field, controls, note);
  const describe = () => {
    const { host, folder, worktree, held } = shown;
    const sound = voice && `voice:\u00a0${voice}`;
    setText(about, dotted(host, folder, worktree, sound, held && "notice held"));
  };
  /** @param {Shown} session */
  const updateReceipt = (session) => {
    if (!Object.values(RECEIPTS).some((words) => note.textContent.startsWith(words))) return;
    const latest = session.agent?.last_steer;
    if (latest && latest !== shown.agent?.last_steer) tell(note, remarkOn(latest));
  };
  return {
    element,
    update(session) {
      updateReceipt(session);
      shown = session;
      const dialog = session.requests.find(isDialog);
      element.dataset.state = session.state;
      tint(initial, session.name);
      setText(initial, /[\p{L}\p{N}]/u.exec(session.name)?.[0].toUpperCase());
      setText(name, session.name);
      setText(task, session.agent?.task);
      showRequests(session.requests);
      field.placeholder = invitation(dialog);
      field.ariaLabel = `Words for ${session.name}`;
      send.hidden = dialog !== undefined && dialog.kind !== "choice";
      interrupt.hidden = session.state !== "working" && !dialog;
      stop.hidden = !session.launch;
      enable(controls, session.state !== "ended");
      badge.show(dotted(capital(session.state), age(session.since)), TONES[session.state]);
      describe();
      const { voicing } = session;
      if (!voicing) return;
      void voiceName(voicing).then((named) => {
        if (shown === session) voice = named ?? voicing.voice;
        return describe();
      });
    },
  };
}
