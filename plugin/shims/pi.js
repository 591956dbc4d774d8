// Written by `vox install` and removed by `vox uninstall`. It passes pi's events on to Vox.

/** @import { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent" */

import { awaitAnswer, IS_REPLACED, relay, tell, VOX } from "./vox/hook.js";

/**
 * @param {object} event
 * @param {ExtensionContext} context
 */
function addressed(event, context) {
  return { ...event, session: context.sessionManager.getSessionId(), cwd: context.cwd, scripted: !context.hasUI };
}

/**
 * @param {object} event
 * @param {ExtensionContext} context
 */
const forward = (event, context) => tell("pi", addressed(event, context));

/** How many dialogs are open whose answer Vox waits for. */
let answerable = 0;
const WRAPPED = Symbol.for("vox");

/**
 * Lets the user answer any extension's dialog through Vox as well. All extensions share one `ui`.
 * @param {ExtensionContext} context
 */
function shareDialogs(context) {
  const ui = Object(context.ui);
  if (!context.hasUI) return;
  // A reload keeps the `ui`, and ends the context that it was wrapped with.
  ui[WRAPPED] ??= { confirm: ui.confirm, select: ui.select, input: ui.input };
  for (const [kind, show] of Object.entries(ui[WRAPPED])) {
    /** @type {(title: string, detail: unknown, options?: { signal?: AbortSignal }) => Promise<unknown>} */
    ui[kind] = async (title, detail, options) => {
      // With no turn under way, the user has just opened it.
      if (context.isIdle() || answerable > 0) return show(title, detail, options);
      const over = new AbortController();
      const signal = AbortSignal.any([over.signal, options?.signal ?? over.signal]);
      // pi may tell of one dialog's end after the next has begun.
      const id = crypto.randomUUID();
      const asked = addressed({ type: "dialog", id, kind, title, detail }, context);
      const shown = show(title, detail, { ...options, signal });
      const given = awaitAnswer("pi", asked, signal).then((answer) => (answer ? Object(answer).value : shown));
      answerable += 1;
      try {
        return await Promise.race([shown, given]);
      } finally {
        answerable -= 1;
        over.abort();
        forward({ type: "ui_prompt_end", id }, context);
      }
    };
  }
}

/** @param {ExtensionAPI} pi */
export default function vox(pi) {
  if (IS_REPLACED) return;
  /** @type {object | undefined} The agent's last message, until its turn has been reported. */
  let reply;
  let nudge = "";
  let continued = false;
  /** @type {string | undefined} A prompt from the user on its way in, which pi takes for an extension's own words. */
  let relayed;
  /** @type {AbortController | undefined} */
  let relaying;

  /** @param {ExtensionContext} context */
  async function takePrompts(context) {
    if (!context.hasUI || relaying) return;
    const own = (relaying = new AbortController());
    await relay(context.sessionManager.getSessionId(), context.cwd, own.signal, (text) => {
      if (!text) return context.abort();
      relayed = text;
      return pi.sendUserMessage(text, { deliverAs: "steer" });
    });
    if (relaying === own) relaying = undefined;
  }

  // Older releases have no MCP.
  pi.registerMcpServer?.("mic", { command: VOX, args: ["mcp"], exposure: "direct" });

  // pi asks before nothing, and these tools start other agents or open the microphone.
  pi.on("tool_call", async ({ toolName, input }, { ui }) => {
    const [, tool] = /^mcp__mic__(sessions|talk)$/.exec(toolName) ?? [];
    if (!tool) return undefined;
    const shown = JSON.stringify({ ...input, snapshot: undefined });
    const isAllowed = await ui.confirm(`Allow Vox's ${tool} tool?`, shown);
    return isAllowed ? undefined : { block: true, reason: "The user did not allow this." };
  });

  pi.on("session_start", (event, context) => {
    forward(event, context);
    shareDialogs(context);
    void takePrompts(context);
  });
  pi.on("session_shutdown", (event, context) => {
    relaying?.abort();
    relaying = undefined;
    forward(event, context);
  });
  pi.on("session_before_compact", ({ type }, context) => void forward({ type }, context));
  pi.on("ui_prompt_start", (event, context) => {
    if (answerable === 0) forward({ ...event, idle: context.isIdle() }, context);
  });
  pi.on("ui_prompt_end", (event, context) => void forward(event, context));

  pi.on("input", ({ type, source, streamingBehavior, text }, context) => {
    const from = text === relayed ? "interactive" : source;
    relayed = undefined;
    // Vox may have been turned on since the session began.
    void takePrompts(context);
    nudge = forward({ type, source: from, streamingBehavior, prompt: text }, context).context ?? "";
  });

  pi.on("tool_result", ({ type, toolName, input, content, isError }, context) => {
    const texts = content.filter((block) => block.type === "text");
    forward({ type, tool_name: toolName, tool_input: input, [isError ? "error" : "tool_response"]: texts }, context);
  });

  pi.on("before_agent_start", () => {
    const content = nudge;
    nudge = "";
    return content ? { message: { customType: "vox", content, display: false } } : undefined;
  });

  pi.on("agent_end", ({ messages }) => {
    reply = messages.findLast((message) => message.role === "assistant");
  });

  pi.on("agent_before_settle", (event, context) => {
    // Another extension may have made the turn go on.
    if (event.outcome !== "completed" || event.continue) return;
    const { context: content } = forward({ type: event.type, reply, continued }, context);
    reply = undefined;
    if (!content) return;
    continued = true;
    return {
      entries: [...event.entries, { type: "custom_message", customType: "vox", content, display: true }],
      continue: true,
    };
  });

  pi.on("agent_settled", (event, context) => {
    if (reply || event.aborted) forward({ ...event, reply, continued }, context);
    reply = undefined;
    continued = false;
  });
}
