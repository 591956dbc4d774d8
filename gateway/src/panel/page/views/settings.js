// A row for every setting in the registry.

import { segments } from "../controls.js";
import { h, newId, rows, sentences } from "../dom.js";
import { view } from "../pieces.js";
import { latest, onAny } from "../store.js";
import { GROUPS, grouped } from "./settings/catalog.js";
import { followMenus } from "./settings/menus.js";
import { settingRow } from "./settings/row.js";

/** @import { Shown } from "./settings/row.js" */
/** @import { Setting } from "../types.js" */

export function settings() {
  const [scope, problems] = [h("div", "scope"), sentences("problems")];
  let isForProject = false;
  /** @type {string?} The repo that the switch names. The panel may be started again in another. */
  let root = null;
  const groups = GROUPS.map(({ title, isFolded }) => {
    const [id, list] = [newId(), h("ul", "card list")];
    const heading = h("h2", { id }, title);
    const element = isFolded
      ? h("details", {}, h("summary", {}, heading), list)
      : h("section", { "aria-labelledby": id }, heading, list);
    return { element, show: rows(list, (/** @type {Shown} */ it) => it.setting.name, settingRow) };
  });
  const scopeSwitch = (/** @type {string} */ project) =>
    segments(
      "These are for",
      [
        ["project", `Only ${project}`],
        ["", "Every project"],
      ],
      (chosen) => {
        isForProject = Boolean(chosen);
        redraw();
      },
    );
  const redraw = () => {
    const now = latest("settings");
    if (!now) return;
    if (now.root !== root) {
      root = now.root;
      // As in the shell, where a change is for the repo unless it is said to be for all.
      isForProject = Boolean(root);
      scope.replaceChildren(...(now.project ? [scopeSwitch(now.project)] : []));
    }
    problems.show(now.problems);
    const all = now.settings.map((setting) => inScope(setting, isForProject, now));
    grouped(all).forEach((members, at) => groups[at]?.show(members));
    menus.refresh(all.find((it) => it.setting.name === "provider")?.stored.value ?? "");
  };
  const menus = followMenus(redraw);
  onAny(["settings", "providers"], redraw);
  const lead = h("p", "lead", "Changes take effect at once, unless a setting says otherwise.");
  return view(
    "Settings",
    lead,
    h("div", "stack narrow", scope, problems.element, ...groups.map((it) => it.element)),
  );
}

/**
 * Some settings can only be the user's, and some only a project's.
 * @param {Setting} setting
 * @param {boolean} isForProject
 * @param {{ project: string?, root: string? }} repo
 * @returns {Shown}
 */
function inScope(setting, isForProject, { project, root }) {
  const may = (/** @type {string[]} */ ...places) =>
    places.some((it) => setting.places.includes(it));
  const mayBeUsers = may("user", "keys");
  const inProject = Boolean(project) && may("repo", "local") && (isForProject || !mayBeUsers);
  const stored = (inProject && setting.project) || setting;
  const isLocked = !inProject && !mayBeUsers;
  const remarks = [
    setting.effect === "restart" && "Needs `vox daemon restart`.",
    stored.origin === "environment" && `\`${setting.variable}\` overrides it here.`,
    !inProject &&
      setting.project?.origin === "repo" &&
      `${project} overrides this with a choice of its own.`,
    inProject && !isForProject && `For ${project} only.`,
    isForProject && !inProject && mayBeUsers && "For every project.",
    isLocked &&
      (may("local")
        ? "Run `vox panel` in a repo to set it."
        : `Only \`${setting.variable}\` sets it.`),
  ];
  const remark = remarks.filter(Boolean).join(" ");
  return { setting, stored, root: inProject ? root : null, isLocked, remark };
}
