// Holds a launched opencode 2 to its profile.

/** @import { Plugin } from "@opencode/plugin" */

import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

import { launch } from "../inbox.js";

/** @typedef {"allow" | "ask" | "deny"} Rule */

/** @type {{ folder: string, hidden: string[], edit: Rule, run: Rule, web: Rule }} */
const rules = launch.rules;

const HARMLESS = new Set(["glob", "grep", "question", "skill", "subagent", "mic_unmute", "mic_vibe"]);
/** What is in these is run as code with nobody asked, and opencode loads its own at once. */
const RUNS_UNASKED = /\/(\.git|\.opencode|opencode\.jsonc?)(\/|$)/i;

/**
 * Where a path leads, whether or not its last parts exist yet. A broken link throws.
 * @param {string} path
 * @returns {string}
 */
function real(path) {
  return lstatSync(path, { throwIfNoEntry: false }) ? realpathSync(path) : join(real(dirname(path)), basename(path));
}

/**
 * @param {string} path
 * @param {string} folder
 */
function isIn(path, folder) {
  return `${path}/`.startsWith(join(folder, "/"));
}

/**
 * @param {string} action
 * @param {string} resource
 * @returns {Rule}
 */
function ruleFor(action, resource) {
  if (HARMLESS.has(action)) return "allow";
  if (action === "shell") return rules.run;
  if (action === "webfetch" || action === "websearch") return rules.web;
  if (!["read", "edit", "external_directory"].includes(action)) return "ask";

  const path = real(resolve(rules.folder, resource));
  if (rules.hidden.some((hidden) => isIn(path, hidden))) return "deny";
  if (action === "external_directory") return "ask";
  const rule = action === "read" ? "allow" : rules.edit;
  // opencode has asked already about a folder outside the repo, unless a link leads there.
  const isLinkedOut = isIn(resolve(rules.folder, resource), rules.folder) && !isIn(path, rules.folder);
  const isOwn = isIn(path, rules.folder) && !RUNS_UNASKED.test(path.slice(rules.folder.length));
  return rule === "allow" && (isLinkedOut || (action === "edit" && !isOwn)) ? "ask" : rule;
}

/** @type {Plugin.Plugin} */
export default {
  id: "vox-profile",
  async setup({ permission, tool }) {
    // opencode offers the model every tool that its own rules do not deny.
    if (rules.run === "deny") await tool.transform((tools) => tools.remove("shell"));

    // It has the last word, over the user's rules and the approvals that other sessions have saved.
    await permission.hook("evaluate", (request) => {
      try {
        const found = request.resources.map((resource) => ruleFor(request.action, resource));
        request.effect = found.includes("deny") ? "deny" : found.includes("ask") ? "ask" : "allow";
      } catch {
        request.effect = "deny";
      }
      if (request.effect === "deny") request.message = "The permission profile does not allow this.";
    });
  },
};
