// Holds a launched Copilot to its profile, and gives it what the launcher sends.

/** @import { SessionHooks } from "@github/copilot-sdk" */

import { homedir } from "node:os";
import { resolve } from "node:path";

import { launch, listen } from "./inbox.js";
import { isIn, real } from "./paths.js";

/** @typedef {"allow" | "ask" | "deny"} Rule */

/** @type {{ folder: string, hidden: string[], edit: Rule, run: Rule, web: Rule }} */
const rules = launch.rules;

/** These reach no file, or only act on what the agent has already been allowed to start. */
const HARMLESS = new Set(
  `ask_user exit_plan_mode task_complete report_intent update_todo skill sql fetch_copilot_cli_documentation
   task read_agent list_agents write_agent read_bash stop_bash list_bash mic-unmute mic-vibe`.split(/\s+/),
);
/** What is in these is run as code later, with nobody asked. */
const RUNS_UNASKED = /\/(\.git|\.claude|\.mcp\.json|\.vscode\/mcp\.json|\.github\/(hooks|extensions|copilot|agents|[a-z]+\.json))(\/|$)/i;

/**
 * The paths that a call names, or nothing if they cannot be told.
 * @param {string} tool
 * @param {unknown} input
 * @returns {unknown[]}
 */
function pathsOf(tool, input) {
  const { path, paths, pattern } = Object(input);
  if (tool === "apply_patch") {
    const patch = typeof input === "string" ? input : Object.values(Object(input)).join("\n");
    return [...patch.matchAll(/^\s*\*\*\* (?:\w+ File|Move to):(.*)$/gm)].map(([, file]) => file.trim());
  }
  if (tool === "glob" && /^[/~]|\.\./.test(pattern)) return [];
  return ["grep", "rg", "glob"].includes(tool) ? [paths ?? path ?? "."].flat() : [path];
}

/**
 * @param {string} tool
 * @param {unknown} input
 * @param {string} cwd
 * @returns {Rule}
 */
function ruleFor(tool, input, cwd) {
  if (HARMLESS.has(tool)) return "allow";
  if (tool === "bash" || tool === "write_bash") return rules.run;
  if (tool === "web_fetch" || tool === "web_search") return rules.web;
  const searches = tool === "grep" || tool === "rg";
  const reads = searches || tool === "view" || tool === "glob";
  if (!reads && !["create", "edit", "apply_patch", "str_replace_editor"].includes(tool)) {
    return rules.run === "deny" ? "deny" : "ask";
  }

  const inside = reads ? "allow" : rules.edit;
  const paths = pathsOf(tool, input).map((typed) => real(resolve(cwd, String(typed).replace(/^~(?=\/|$)/, () => homedir()))));
  const isHidden = paths.some((path) => rules.hidden.some((hidden) => isIn(path, hidden) || (searches && isIn(hidden, path))));
  if (isHidden || inside === "deny") return "deny";
  const isOwn = paths.every((path) => isIn(path, rules.folder) && (reads || !RUNS_UNASKED.test(path.slice(rules.folder.length))));
  return isOwn && paths.length > 0 ? inside : "ask";
}

/** @type {SessionHooks} It has the last word, over the user's rules and the approvals that other sessions have saved. */
const hooks = {
  onPreToolUse({ toolName, toolArgs, workingDirectory }) {
    /** @type {Rule} */
    let rule = "deny";
    try {
      rule = ruleFor(toolName, toolArgs, workingDirectory);
    } catch {
      // A path that leads nowhere is denied.
    }
    const reason = `The permission profile ${rule === "ask" ? "asks about" : "does not allow"} this.`;
    return rule === "allow" ? { permissionDecision: rule } : { permissionDecision: rule, permissionDecisionReason: reason };
  },
};

// The plugin's shim, which the launcher writes beside this file.
const { join, take } = await import(new URL("hooks.js", import.meta.url).href);
// Without its hooks the agent would have no profile, so then it gets no task.
if (await join(hooks)) listen((message) => take(message.interrupt ? undefined : message.text));
