// A row for every setting in the registry, grouped by what it is for.

import { sentences } from "../advice.js";
import { searchBox, segments } from "../controls.js";
import { h, newId, rows, setText } from "../dom.js";
import { view } from "../pieces.js";
import { latest, onAny } from "../store.js";
import { grouped, GROUPS, wordingOf } from "./settings/catalog.js";
import { followMenus } from "./settings/menus.js";
import { phone } from "./settings/phone.js";
import { presence } from "./settings/presence.js";
import { settingRow } from "./settings/row.js";
import { voiceprint } from "./settings/voiceprint.js";

/** @import { Shown } from "./settings/row.js" */
/** @import { Setting } from "../types.js" */

/** What is set up in other ways than by a setting, each in the group of the one that it is `with`. */
const CARDS = [
  { name: "presence", with: "presence.meeting", make: presence },
  { name: "phone", with: "phone.when", make: phone },
  { name: "voiceprint", with: "answer_by_voice", make: voiceprint },
];

export function settings() {
  const [scope, problems] = [h("div", "scope"), sentences("problems")];
  const hint = h("p", { class: "hint", role: "status" });
  let isForProject = false;
  /** @type {string?} The repo that the switch names. The panel may be started again in another. */
  let root = null;
  const groups = GROUPS.map(group);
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
    const matches = search.isEmpty() ? null : search.matcher();
    grouped(all).forEach((members, at) => groups[at]?.show(members, matches));
    setText(hint, groups.every((it) => it.element.hidden) ? "Nothing matches." : "");
    menus.refresh(all.find((it) => it.setting.name === "provider")?.stored.value ?? "");
  };
  const [menus, search] = [followMenus(redraw), searchBox("Search the settings", redraw)];
  onAny(["settings", "providers", "sessions"], redraw);
  const lead = h("p", "lead", "Changes take effect at once, unless a setting says otherwise.");
  const top = h("div", "row", scope, search.element);
  const body = h(
    "div",
    "stack narrow",
    top,
    hint,
    problems.element,
    ...groups.map((it) => it.element),
  );
  addEventListener("turned", () => {
    const [page, place] = location.hash.split("/");
    if (page !== "#settings" || !place) return;
    search.field.value = "";
    redraw();
    goTo(body, place);
  });
  return view("Settings", lead, body);
}

/** @param {(typeof GROUPS)[number]} group */
function group({ title, names }) {
  const id = newId();
  const heading = h("h2", { id }, title);
  const [usual, rare] = [settingList(), settingList()];
  const cards = CARDS.filter((it) => names?.includes(it.with)).map(({ name, make }) => {
    const element = make();
    element.dataset.place = name;
    return { name, element };
  });
  const more = names ? h("span", {}, "More", h("span", "unseen", `: ${title}`)) : heading;
  const folded = h("details", {}, h("summary", {}, more), rare.element);
  const parts = [heading, ...cards.map((it) => it.element), usual.element, folded];
  const element = names ? h("section", { "aria-labelledby": id }, ...parts) : folded;
  element.classList.add("group");
  let wasSearched = false;
  /** @type {(members: { usual: Shown[], rare: Shown[] }, matches: ((text: string) => boolean)?) => void} */
  const show = (members, matches) => {
    const fits = (/** @type {string} */ text) => !matches || matches(`${title} ${text}`);
    const [hasUsual, hasRare] = [usual.show(members.usual, fits), rare.show(members.rare, fits)];
    for (const card of cards) card.element.hidden = !fits(card.name);
    folded.hidden = !hasRare;
    element.hidden = !hasUsual && !hasRare && cards.every((it) => it.element.hidden);
    if (wasSearched !== Boolean(matches)) folded.open = wasSearched = Boolean(matches);
  };
  return { element, show };
}

function settingList() {
  const element = h("ul", "card list");
  // What was typed or told for one project is not for another, so each has rows of its own.
  const showRows = rows(
    element,
    (/** @type {Shown} */ it) => `${it.setting.name} ${it.root}`,
    settingRow,
  );
  /** @type {(all: Shown[], fits: (text: string) => boolean) => boolean} Says whether any fits. */
  const show = (all, fits) => {
    const found = all.filter(({ setting }) => {
      const { label, help } = wordingOf(setting);
      return fits(`${setting.name} ${label} ${help}`);
    });
    showRows(found);
    return found.length > 0;
  };
  return { element, show };
}

/**
 * @param {HTMLElement} body
 * @param {string} place A setting's name or variable, or a card's name.
 */
function goTo(body, place) {
  const name = latest("settings")?.settings.find((it) => it.variable === place)?.name ?? place;
  const target = body.querySelector(`[data-place="${CSS.escape(name)}"]`);
  target?.closest("details")?.setAttribute("open", "");
  const controls = Array.from(target?.querySelectorAll("input, select, button") ?? []);
  const control = controls.find((it) => it.checkVisibility());
  target?.scrollIntoView({ block: "center" });
  if (control instanceof HTMLElement) control.focus({ preventScroll: true });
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
  const isOwn = inProject && mayBeUsers ? stored.origin === "repo" : null;
  const isTyped = setting.control.type === "number";
  const remarks = [
    isOwn && `${project}'s own choice.${isTyped ? " Empty it to follow every project's." : ""}`,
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
  return { setting, stored, isOwn, root: inProject ? root : null, isLocked, remark };
}
