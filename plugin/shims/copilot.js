// Written by `vox install` and removed by `vox uninstall`. It passes Copilot's events on to Vox.

/** @import { CopilotSession, SessionEvent, SessionHooks, PermissionRequest } from "@github/copilot-sdk" */

import { joinSession } from "@github/copilot-sdk/extension";

import { awaitAnswer, IS_REPLACED, isFollowed, LAUNCHED, relay, tell } from "./vox/hook.js";

/**
 * Copilot says nothing of a turn when it goes idle, so that is gathered on the way.
 * @typedef {object} Turn
 * @property {string} [reply]
 * @property {object} [error]
 * @property {boolean} [aborted]
 * @property {boolean} [isOver] Its end is held back while a subagent's dialog is open.
 */

/** @type {string[]} Filled in by `vox install`. */
const HARMLESS_TOOLS = [];
const MOST_CALLS = 64;
const UNHEARD = "Vox was off here when this session began, so it is not told of permission requests. Type /clear, or restart.";

/** Each session has an extension process of its own. */
const id = process.env.SESSION_ID ?? "";
let cwd = process.cwd();
/** @type {CopilotSession | undefined} */
let session;
/** Copilot lets only an extension that the user has allowed have hooks and permission requests. */
let isAllowed = false;
let hasStarted = false;
let hasWarned = false;
let isRelaying = false;
let isAutopilot = false;
/** @type {Turn | undefined} */
let turn;
/** @type {string | undefined} What Vox has asked of the agent after its turn, which comes back as a prompt. */
let sequel;
/** @type {string | undefined} The prompt that the hook has just told of. */
let hooked;
/** @type {Map<string, AbortController>} */
const dialogs = new Map();
/** @type {Map<string, object>} The tools that are running, as the end of one does not name it. */
const calls = new Map();
/** @type {Set<string | undefined>} */
const subagents = new Set();
const ending = new AbortController();

/** Copilot sets this unless its arguments leave it no screen. A piped prompt shows only later, as it has no canvases. */
const isScripted = () => !process.env.COPILOT_LOADER_PID || session?.capabilities.ui?.canvases === false;

/** @param {object} event */
const addressed = (event) => ({ ...event, session: id, cwd, scripted: isScripted() });

/** A first prompt can come before the joining is over. */
function start() {
  if (!hasStarted) tell("copilot", addressed({ type: "extension.start" }));
  hasStarted = true;
}

/** @param {object} event */
function forward(event) {
  start();
  return tell("copilot", addressed(event));
}

/** @param {string} line */
const show = (line) => void session?.log(line).catch(() => {});

/** @param {{ rpc: CopilotSession["rpc"] }} joined */
const answerers = ({ rpc }) => ({
  "permission.requested": rpc.permissions.handlePendingPermissionRequest,
  "elicitation.requested": rpc.ui.handlePendingElicitation,
  "user_input.requested": rpc.ui.handlePendingUserInput,
  "exit_plan_mode.requested": rpc.ui.handlePendingExitPlanMode,
});

/**
 * The dialog stays usable, and Copilot takes the first answer to a request's id.
 * @param {{ type: string, data: { requestId: string } }} event
 */
async function open(event) {
  const closed = new AbortController();
  const { requestId } = event.data;
  dialogs.set(requestId, closed);
  if (!forward(event).wait) return;
  const answer = await awaitAnswer("copilot", addressed(event), closed.signal);
  if (answer && session) await Object(answerers(session))[event.type]({ ...answer, requestId });
}

/** @param {string} requestId */
function close(requestId) {
  dialogs.get(requestId)?.abort();
  if (!dialogs.delete(requestId)) return;
  forward({ type: "dialog.closed", data: { requestId } });
  if (turn?.isOver) finish();
}

function finish() {
  if (!turn) return;
  turn.isOver = true;
  if (dialogs.size > 0 && !turn.aborted) return;
  const ended = { ...turn, continued: sequel !== undefined, subagents: subagents.size, goes_on: !isAutopilot && !isScripted() };
  turn = undefined;
  sequel = forward({ type: "turn.end", ...ended }).context;
  if (sequel) session?.send({ prompt: sequel }).catch(() => (sequel = undefined));
}

/**
 * @param {string} prompt
 * @param {boolean} takesContext
 */
function prompted(prompt, takesContext) {
  if (prompt === sequel) return undefined;
  sequel = undefined;
  // Vox may have been turned on since the session began.
  void takePrompts();
  return forward({ type: "prompt", prompt, takes_context: takesContext }).context;
}

/**
 * Gives the agent the user's words, or with none stops its turn. They are never taken for a command.
 * @param {string | undefined} prompt
 */
export const take = (prompt) => (prompt ? session?.send({ prompt, mode: "immediate" }) : session?.abort());

async function takePrompts() {
  if (isRelaying || !session || isScripted()) return;
  isRelaying = true;
  await relay(id, cwd, ending.signal, take);
  isRelaying = false;
}

/** @param {PermissionRequest} request */
const isHarmless = (request) =>
  request.kind === "mcp" && request.serverName === "mic" && HARMLESS_TOOLS.includes(request.toolName.replace(/^mic-/, ""));

/**
 * What a subagent does as well as the agent itself.
 * @param {SessionEvent} event
 */
function followWork(event) {
  switch (event.type) {
    case "permission.requested": {
      const { permissionRequest, promptRequest, resolvedByHook } = event.data;
      const isJudgedSafe = Object(promptRequest).assistedApproval?.recommendation === "approve";
      if (!resolvedByHook && !isJudgedSafe && !isHarmless(permissionRequest) && !isScripted()) open(event).catch(() => {});
      break;
    }
    case "elicitation.requested":
    case "user_input.requested":
    case "exit_plan_mode.requested":
    case "auto_mode_switch.requested":
    case "session_limits_exhausted.requested":
      open(event).catch(() => {});
      break;
    case "permission.completed":
    case "elicitation.completed":
    case "user_input.completed":
    case "exit_plan_mode.completed":
    case "auto_mode_switch.completed":
    case "session_limits_exhausted.completed":
      close(event.data.requestId);
      break;
    case "tool.execution_start": {
      const { toolCallId, toolName, mcpServerName, mcpToolName } = event.data;
      const name = mcpServerName ? `mcp__${mcpServerName}__${mcpToolName}` : toolName;
      calls.set(toolCallId, { tool_name: name, tool_input: event.data.arguments });
      if (calls.size > MOST_CALLS) calls.delete(calls.keys().next().value ?? "");
      break;
    }
    case "tool.execution_complete": {
      const { toolCallId, result, error } = event.data;
      const call = calls.get(toolCallId);
      if (!calls.delete(toolCallId)) break;
      const outcome = { tool_response: result?.content, error: error?.message, agent_id: event.agentId };
      const line = forward({ type: event.type, ...call, ...outcome }).show;
      if (line) show(line);
      break;
    }
    case "subagent.started":
      subagents.add(event.agentId);
      forward({ type: event.type });
      break;
    case "subagent.completed":
    case "subagent.failed":
      if (subagents.delete(event.agentId)) forward({ type: event.type });
  }
}

/** @param {SessionEvent} event */
function followTurn(event) {
  // Older types of the SDK lack these two.
  const type = String(event.type);
  if (type === "session.mode_notice_delivered") isAutopilot = Object(event.data).mode === "autopilot";
  if (type === "session.autopilot_stopped") finish();
  switch (event.type) {
    case "session.mode_changed":
      isAutopilot = event.data.newMode === "autopilot";
      break;
    case "session.context_changed":
      cwd = event.data.cwd;
      break;
    case "session.compaction_start":
      forward({ type: event.type });
      break;
    case "user.message": {
      const { content, delivery, agentMode } = event.data;
      if (agentMode) isAutopilot = agentMode === "autopilot";
      turn ??= {};
      // No hook runs for words that join a turn.
      if (content && (!isAllowed || (delivery === "steering" && content !== hooked))) prompted(content, false);
      hooked = undefined;
      if (isAllowed || hasWarned || isScripted() || !isFollowed(id)) break;
      hasWarned = true;
      show(UNHEARD);
      break;
    }
    case "assistant.turn_start":
      turn = { reply: turn?.reply };
      break;
    case "assistant.message":
      if (turn && event.data.content) turn.reply = event.data.content;
      break;
    case "session.task_complete":
      if (turn && event.data.summary) turn.reply = event.data.summary;
      break;
    case "session.error":
      if (turn) turn.error = event.data;
      break;
    case "abort":
      if (turn) turn.aborted = true;
      break;
    case "assistant.idle":
      // The session itself is idle only once its background commands are over. Autopilot goes on by itself.
      if (!isAutopilot || turn?.aborted) finish();
      break;
    case "session.idle":
      finish();
  }
}

/** @param {SessionEvent} event */
function follow(event) {
  followWork(event);
  if (!event.agentId) followTurn(event);
}

/**
 * Copilot asks the user before it lets this in, so it is tried only where Vox is on.
 * @param {SessionHooks} hooks
 */
function joinFully(hooks) {
  return joinSession({
    onEvent: follow,
    // It is called only for what no rule of the user's has decided.
    onPermissionRequest: (request) => ({ kind: isHarmless(request) ? "approve-once" : "no-result" }),
    hooks: {
      ...hooks,
      onUserPromptSubmitted({ prompt, sessionId }) {
        if (sessionId !== id) return undefined;
        hooked = prompt;
        const additionalContext = prompted(prompt, true);
        return additionalContext ? { additionalContext } : undefined;
      },
    },
  });
}

/**
 * Returns whether Vox is in the session.
 * @param {SessionHooks} hooks More of them, for a launched agent.
 */
export async function join(hooks = {}) {
  // Under a script nobody could be asked, and there are no dialogs to answer.
  const isWanted = !isScripted() && isFollowed(id);
  isAllowed = isWanted;
  session = isWanted ? await joinFully(hooks).catch(() => undefined) : undefined;
  if (!session) {
    isAllowed = false;
    session = await joinSession();
    // The user has said no.
    if (isWanted && !isScripted()) return false;
    session.on(follow);
  }
  start();
  void takePrompts();
  // Events that have come already go first.
  for (const signal of ["SIGTERM", "SIGHUP"]) process.on(signal, () => setImmediate(() => process.exit()));
  process.on("exit", () => {
    for (const wait of [ending, ...dialogs.values()]) wait.abort();
    forward({ type: "extension.end" });
  });
  return true;
}

// Copilot waits for each extension to join.
if (IS_REPLACED) await joinSession();
else if (!LAUNCHED) await join();
