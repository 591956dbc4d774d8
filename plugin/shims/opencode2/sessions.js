// Written by `vox install` and removed by `vox uninstall`. It follows the sessions of one folder in opencode 2's server.

/** @import { OpenCodeEvent } from "@opencode/client" */
/** @import { Plugin } from "@opencode/plugin" */

import { setTimeout as sleep } from "node:timers/promises";

import { awaitAnswer, relay, tell } from "../vox/hook.js";
import { watchTerminals } from "./terminals.js";

/**
 * @typedef {object} Session
 * @property {string} root The user's own session that it works for, or itself.
 * @property {boolean} isWatched Whether a person has had it on a screen. opencode does not say what sent a prompt.
 * @property {NodeJS.ProcessEnv} [variables] Those of the terminal that it had last.
 * @property {string[]} [texts] While it is at work, what its latest step wrote.
 * @property {boolean} [wasDeclined] Whether the user has dismissed a dialog since that step began.
 */

/** @typedef {{ sessionID: string, messageID: string, id: string, tool: string, input: unknown }} Call */

export const IS_SHARED = process.argv.includes("--service");

const MOST_CALLS = 64;
/** `opencode run` and `--auto` answer a dialog by themselves, and then nobody is needed. */
const TO_ANSWER_ITSELF_MS = 300;
const FOLLOWED = /^(session\.(execution|step\.started|text\.ended|compaction\.started|deleted|moved)|permission|form)/;
/** The shared server has the variables of whichever terminal started it. */
const OF_A_TERMINAL = /^(TMUX|ZELLIJ|TERM|VOX_LAUNCH$)/;
const OWN_VARIABLES = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !(IS_SHARED && OF_A_TERMINAL.test(name))),
);

/** @type {Set<string>} The sessions that Vox knows of. This outlasts the plugin, which the server loads afresh. */
const told = (Object(globalThis)[Symbol.for("vox.told")] ??= new Set());

/** @param {Plugin.Context} context */
export function followSessions(context) {
  const { directory } = context.location;
  /** @type {Map<string, Session>} */
  const sessions = new Map();
  /** @type {Map<string, object>} The calls under way, as a permission request tells only part of one. */
  const calls = new Map();
  /** @type {Map<string, AbortController>} For each dialog or session whose user may answer through Vox. */
  const waits = new Map();
  /** @type {Map<string, string>} For each form that waits, the session whose terminal would fill it in. */
  const forms = new Map();
  const terminals = watchTerminals(terminalsChanged);

  /** @param {string} id */
  const rootOf = (id) => sessions.get(id)?.root ?? id;

  /** @param {string} id */
  function variablesOf(id) {
    const [session, now] = [sessions.get(rootOf(id)), terminals.of(rootOf(id))?.variables];
    if (session && now) session.variables = now;
    // Vox keeps a pane until it is told of another, and is quiet while the user types in it.
    return now ?? (session?.variables ? { ...session.variables, TMUX_PANE: "closed" } : OWN_VARIABLES);
  }

  /** @param {string} root */
  const family = (root) => [...sessions].filter(([, it]) => it.root === root);

  /** @param {string} root */
  const atWork = (root) => family(root).filter(([, it]) => it.texts).length;

  /**
   * @param {string} id
   * @param {object} event
   */
  function addressed(id, event) {
    const session = rootOf(id);
    const scripted = !sessions.get(session)?.isWatched && !terminals.of(session);
    return { version: 2, session, child: session !== id, cwd: directory, scripted, ...event };
  }

  /**
   * @param {string} id
   * @param {object} event
   */
  function forward(id, event) {
    told.add(rootOf(id));
    return tell("opencode", addressed(id, event), variablesOf(id));
  }

  /** @param {string} key */
  function stopWaiting(key) {
    waits.get(key)?.abort();
    waits.delete(key);
    forms.delete(key);
  }

  /** @param {string} key */
  function beginWaiting(key) {
    const wait = new AbortController();
    waits.set(key, wait);
    return wait.signal;
  }

  /** @param {string} id */
  async function meet(id) {
    const known = sessions.get(id);
    if (known) return known;
    const { parentID, time } = await context.session.get({ sessionID: id });
    /** @type {string} */
    const root = parentID ? (await meet(parentID)).root : id;
    /** @type {Session} */
    const met = sessions.get(id) ?? { root, isWatched: Boolean(time.viewed || terminals.of(id)) };
    sessions.set(id, met);
    return met;
  }

  /** @param {string} id */
  function forget(id) {
    for (const [member] of family(id)) sessions.delete(member);
    sessions.delete(id);
    stopWaiting(id);
  }

  /** @param {string} id */
  function end(id) {
    if (told.has(id)) forward(id, { type: "ended" });
    told.delete(id);
    forget(id);
  }

  /** @param {string} sessionID */
  async function takePrompts(sessionID) {
    if (waits.has(sessionID)) return;
    const signal = beginWaiting(sessionID);
    /** @param {string | undefined} text */
    const take = (text) => (text ? context.session.prompt({ sessionID, text }) : context.session.interrupt({ sessionID }));
    await relay(sessionID, directory, signal, take, variablesOf(sessionID));
    if (!signal.aborted) waits.delete(sessionID);
  }

  /**
   * A turn goes on when its terminal is closed, so only a session at rest ends with it.
   * @param {string} id
   */
  function terminalsChanged(id) {
    const session = sessions.get(id);
    if (terminals.of(id)) {
      if (session) session.isWatched = true;
      if (told.has(id)) void takePrompts(id);
      return;
    }
    for (const [form, root] of forms) if (root === id) stopWaiting(form);
    if (atWork(id) === 0) end(id);
  }

  /**
   * Tells of a dialog, and returns the answer that the user gives through Vox, if any.
   * @param {string} id
   * @param {string} dialog
   * @param {() => object} describe
   */
  async function ask(id, dialog, describe) {
    const signal = beginWaiting(dialog);
    await sleep(TO_ANSWER_ITSELF_MS, undefined, { signal });
    // No script leaves one open.
    const event = { ...describe(), scripted: false };
    if (!forward(id, event).wait) return undefined;
    return awaitAnswer("opencode", addressed(id, event), signal, variablesOf(id));
  }

  /** @param {Extract<OpenCodeEvent, { type: "permission.asked" }>} event */
  async function askPermission({ type, data }) {
    const { id: requestID, sessionID, source } = data;
    const call = calls.get(`${source?.messageID} ${source?.id}`);
    const answer = await ask(sessionID, requestID, () => ({ type, data, call }));
    if (answer) await context.permission.reply({ sessionID, requestID, ...Object(answer) });
  }

  /** @param {Extract<OpenCodeEvent, { type: "form.created" }>} event */
  async function askForm({ type, data: { form } }) {
    const root = rootOf(form.sessionID);
    if (terminals.of(root)) forms.set(form.id, root);
    const answer = await ask(form.sessionID, form.id, () => ({ type, data: form, has_terminal: forms.has(form.id) }));
    if (answer) terminals.fillIn(root, { sessionID: form.sessionID, formID: form.id, answer: Object(answer) });
  }

  /**
   * @param {string} id
   * @param {Session} session
   * @param {OpenCodeEvent} event
   */
  function finish(id, session, { type, data }) {
    const [reply, declined] = [session.texts?.join("\n\n"), session.wasDeclined];
    session.texts = session.wasDeclined = undefined;
    const subagents = atWork(session.root);
    forward(id, { type, data, reply, declined, subagents });
    // A script has no other end that the server hears of.
    if (id === session.root && !session.isWatched && subagents === 0) end(id);
  }

  /** @param {OpenCodeEvent} event */
  async function follow(event) {
    if (!FOLLOWED.test(event.type) || (event.location ?? context.location).directory !== directory) return;
    const id = String(event.type === "form.created" ? event.data.form.sessionID : Object(event.data).sessionID);
    if (event.type === "session.deleted") return end(id);
    if (event.type === "session.moved") return event.data.location.directory === directory ? undefined : forget(id);
    const session = await meet(id);
    const { type } = event;
    switch (event.type) {
      case "session.execution.started":
        // With no prompt, a command or a subagent in the background has woken it.
        if (!session.texts) forward(id, { type });
        session.texts ??= [];
        break;
      case "session.step.started":
        [session.texts, session.wasDeclined] = [[], false];
        break;
      case "session.text.ended":
        session.texts?.push(event.data.text);
        break;
      case "session.compaction.started":
        forward(id, { type });
        break;
      case "permission.asked":
        askPermission(event).catch(() => {});
        break;
      case "form.created":
        askForm(event).catch(() => {});
        break;
      case "permission.replied":
      case "form.replied":
      case "form.cancelled": {
        const dialog = event.type === "permission.replied" ? event.data.requestID : event.data.id;
        session.wasDeclined = type === "form.cancelled" || Object(event.data).reply === "reject";
        stopWaiting(dialog);
        forward(id, { type, data: { id: dialog } });
        break;
      }
      case "session.execution.succeeded":
      case "session.execution.failed":
      case "session.execution.interrupted":
        finish(id, session, event);
    }
    return undefined;
  }

  return {
    terminals,
    follow,

    /**
     * @param {string} sessionID
     * @param {string} prompt
     */
    async prompted(sessionID, prompt) {
      const session = await meet(sessionID).catch(() => undefined);
      if (!session) return;
      if (session.root === sessionID) void takePrompts(sessionID);
      session.texts ??= [];
      const text = forward(sessionID, { type: "prompt", prompt }).context;
      if (text) await context.session.synthetic({ sessionID, text, resume: false }).catch(() => {});
    },

    /** @param {Call} call */
    calling({ messageID, id, tool, input }) {
      // A model chooses the ids. If it uses one twice in a message, a request could be for either call.
      const key = `${messageID} ${id}`;
      calls.set(key, calls.has(key) ? {} : { tool, input });
      if (calls.size > MOST_CALLS) calls.delete(calls.keys().next().value ?? "");
    },

    /** @param {Call & { result?: { content?: unknown, output?: unknown }, error?: { message: string } }} call */
    called({ sessionID, tool, input, result, error }) {
      if (!sessions.has(sessionID)) return;
      const outcome = { tool_response: result?.content ?? result?.output, error: error?.message };
      forward(sessionID, { type: "tool", tool_name: tool, tool_input: input, ...outcome });
    },

    stop() {
      terminals.stop();
      // One that has a terminal, or is at work, is taken up again by the plugin's next copy.
      for (const [id, { root }] of sessions) if (id === root && !terminals.of(id) && atWork(id) === 0) end(id);
      for (const wait of waits.values()) wait.abort();
    },
  };
}
