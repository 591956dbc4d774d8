// Written by `vox install` and removed by `vox uninstall`. It passes opencode 1's events on to Vox.

/** @import { Plugin } from "@opencode-ai/plugin" */
/** @import { Event } from "@opencode-ai/sdk/v2" */

import { awaitAnswer, IS_REPLACED, LAUNCHED, relay, tell, VOX } from "./vox/hook.js";

/**
 * opencode's `session.idle` says nothing of the turn that it ends, so that is gathered on the way.
 * @typedef {object} Turn
 * @property {Map<string, string>} texts What the latest step wrote, by part.
 * @property {Event} [cause] The error or the answer that came after the latest step began.
 * @property {string} [summary] The message that a compaction is writing, which is no reply.
 */

const MOST_CALLS = 64;
/** Each is a process, and opencode does not tell when a session has been left. */
const MOST_RELAYS = 8;

/** @type {Plugin} */
const server = async ({ client, directory }) => {
  if (IS_REPLACED) return {};
  /** @type {Map<string, string>} For each session, the user's own that it works for. */
  const roots = new Map();
  /** @type {Map<string, Turn>} For each session that is at work. */
  const turns = new Map();
  /** @type {Map<string, object>} The latest tool calls by session and id, as a permission request tells only part of one. */
  const calls = new Map();
  /** @type {Map<string, object>} Each session's agent and model, so that a reply stays in plan mode. */
  const choices = new Map();
  /** @type {Map<string, AbortController>} For each dialog or session whose user may answer through Vox. */
  const waits = new Map();
  /** @type {Set<string>} The sessions that take prompts, the latest to be used last. */
  const relayed = new Set();

  /**
   * @param {string} id
   * @param {object} event
   */
  function addressed(id, event) {
    const session = roots.get(id);
    return { ...event, session, child: session !== id, cwd: directory, scripted: process.argv.includes("run") };
  }

  /**
   * @param {string} id
   * @param {object} event
   */
  function forward(id, event) {
    return roots.has(id) ? tell("opencode", addressed(id, event)) : {};
  }

  /** @param {string} key */
  function stopWaiting(key) {
    waits.get(key)?.abort();
    waits.delete(key);
  }

  /** @param {string} key */
  function beginWaiting(key) {
    stopWaiting(key);
    const wait = new AbortController();
    waits.set(key, wait);
    return wait.signal;
  }

  /**
   * @param {string} id
   * @param {Extract<Event, { type: "permission.asked" | "question.asked" }>} event
   */
  async function relayAnswer(id, event) {
    const { id: dialog, tool } = event.properties;
    const asked = addressed(id, { ...event, call: calls.get(`${id} ${tool?.callID}`) });
    const body = await awaitAnswer("opencode", asked, beginWaiting(dialog));
    waits.delete(dialog);
    const url = `/${event.type.replace(".asked", "")}/${dialog}/reply`;
    // A plugin's client has no method for a question, or for the reason of a refusal.
    if (body) await Object(client)["_client"].post({ url, body, headers: { "Content-Type": "application/json" } });
  }

  /** @param {string} id */
  async function takePrompts(id) {
    if (roots.get(id) !== id || process.argv.includes("run")) return;
    relayed.delete(id);
    relayed.add(id);
    for (const old of [...relayed].slice(0, -MOST_RELAYS)) {
      if (!turns.has(old) && relayed.delete(old)) stopWaiting(old);
    }
    if (waits.has(id)) return;
    await relay(id, directory, beginWaiting(id), (text) =>
      text
        ? client.session.promptAsync({
            path: { id },
            body: { ...choices.get(id), parts: [{ type: "text", text }] },
            throwOnError: true,
          })
        : client.session.abort({ path: { id } }),
    );
    waits.delete(id);
  }

  /** @param {string} id */
  async function meet(id) {
    if (roots.has(id)) return;
    const parent = (await client.session.get({ path: { id } }).catch(() => undefined))?.data?.parentID;
    roots.set(id, parent ? (roots.get(parent) ?? parent) : id);
  }

  /** @param {Event} event */
  function follow(event) {
    const id = String(Object(event.properties).sessionID);
    const turn = turns.get(id);
    if (event.type === "session.deleted") {
      forward(id, { type: event.type });
      roots.delete(id);
      turns.delete(id);
      choices.delete(id);
      stopWaiting(id);
    }
    if (!turn) return;
    switch (event.type) {
      case "message.updated":
        if (event.properties.info.summary === true) turn.summary = event.properties.info.id;
        break;
      case "message.part.updated": {
        const { part } = event.properties;
        if (part.messageID === turn.summary) break;
        if (part.type === "step-start") turns.set(id, { texts: new Map() });
        if (part.type === "text" && part.time?.end) turn.texts.set(part.id, part.text);
        break;
      }
      case "session.error":
        turn.cause = event;
        break;
      case "permission.asked":
      case "question.asked":
        turn.cause = event;
        if (forward(id, event).wait) relayAnswer(id, event).catch(() => {});
        break;
      case "permission.replied":
      case "question.replied":
      case "question.rejected":
        stopWaiting(event.properties.requestID);
        turn.cause = event;
        forward(id, event);
        break;
      case "session.idle": {
        // With the turn gone, the second idle of an abort is passed over.
        turns.delete(id);
        for (const key of calls.keys()) if (key.startsWith(`${id} `)) calls.delete(key);
        const subagents = [...turns.keys()].filter((other) => roots.get(other) === id).length;
        const reply = [...turn.texts.values()].join("\n\n");
        forward(id, { ...event, reply, cause: turn.cause, subagents });
      }
    }
  }

  return {
    async config(config) {
      config.mcp = { mic: { type: "local", command: [VOX, "mcp"] }, ...config.mcp };
      // opencode allows what no rule names, and these tools start other agents or open the microphone.
      // The last rule that fits decides.
      const rules = typeof config.permission === "string" ? { "*": config.permission } : Object(config.permission);
      const asking = { mic_sessions: rules.mic_sessions ?? "ask", mic_talk: rules.mic_talk ?? "ask" };
      if (rules["*"] !== "deny") config.permission = { ...rules, ...asking };
    },

    async "chat.message"({ sessionID, variant }, { message, parts }) {
      await meet(sessionID);
      void takePrompts(sessionID);
      choices.set(sessionID, { agent: message.agent, model: message.model, variant });
      turns.set(sessionID, { texts: new Map() });
      const synthetic = parts.every((part) => part.type === "text" && part.synthetic);
      const prompt = parts.map((part) => (part.type === "text" ? part.text : "")).join("");
      const text = forward(sessionID, { type: "chat.message", synthetic, prompt }).context;
      const last = parts.at(-1);
      if (!text || !last) return;
      parts.push({ id: `${last.id}v`, sessionID, messageID: last.messageID, type: "text", text, synthetic: true });
    },

    async "tool.execute.before"({ sessionID, callID, tool }, { args }) {
      // A model chooses the ids. If it uses one twice in a turn, a request could be for either call.
      const key = `${sessionID} ${callID}`;
      calls.set(key, calls.has(key) ? {} : { tool, args });
      if (calls.size > MOST_CALLS) calls.delete(calls.keys().next().value ?? "");
    },

    async "tool.execute.after"({ sessionID, tool, args }, result) {
      // An MCP tool's result has `content` in place of `output`.
      const response = result?.output ?? Object(result).content;
      forward(sessionID, { type: "tool.execute.after", tool_name: tool, tool_input: args, tool_response: response });
    },

    async "experimental.session.compacting"({ sessionID }) {
      forward(sessionID, { type: "session.compacting" });
    },

    async event({ event }) {
      follow(/** @type {Event} */ (event));
    },

    async dispose() {
      for (const wait of waits.values()) wait.abort();
      for (const id of roots.keys()) forward(id, { type: "dispose" });
    },
  };
};

// opencode 2 loads this file too, and reports one with no `setup` as broken. Its own plugin is the folder `vox-2`.
export default { id: LAUNCHED ? "vox-1-launched" : "vox-1", server, setup() {} };
