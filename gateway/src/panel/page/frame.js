// What is around every view: the way between them, the microphone's sign, and the connection.

import { enable } from "./controls.js";
import { h, setSentence, setText } from "./dom.js";
import { icon } from "./icons.js";
import { isConnected } from "./secret.js";
import { latest, on, onAny } from "./store.js";
import { TROUBLE_FEEDS, troubles } from "./troubles.js";

/** @typedef {{ name: string, icon: import("./icons.js").Icon, element: HTMLElement }} Page */

const BANNERS = {
  connecting: "",
  up: "",
  lost: "The panel cannot be reached, so this is out of date. It reconnects once `vox panel` runs.",
  refused: "This link no longer works. Run `vox panel` for the new one.",
  outdated: "Vox has been updated. Reload this page when it suits you.",
};

/**
 * Every view stays in the page, so that what is typed in one survives a visit to another.
 * @param {Page[]} pages
 */
export function frame(pages) {
  const banner = h("p", { class: "banner", role: "alert" });
  const views = h("div", { class: "views", role: "group" }, ...pages.map((page) => page.element));
  on("connection", (state) => {
    setSentence(banner, BANNERS[state]);
    enable(views, state !== "lost" && state !== "refused");
  });
  onAny(["sessions", "speaker", "connection"], () => {
    const waiting = isConnected() && waitingCount() ? `(${waitingCount()}) ` : "";
    document.title = `${waiting}Vox${holders()?.length ? " · microphone live" : ""}`;
  });
  const brand = h("div", "brand", h("img", { src: "/page/icon.svg", alt: "" }), "Vox");
  return [
    h("header", {}, brand, navigation(pages), microphoneSign()),
    h("main", {}, banner, views),
  ];
}

function waitingCount() {
  return latest("sessions")?.sessions.filter((it) => it.state === "waiting").length ?? 0;
}

/** What the microphone is open for. Undefined if there is no telling. */
function holders() {
  const playback = latest("playback");
  const isStopped = playback && !playback.up && !playback.problem;
  return isConnected()
    ? (latest("speaker")?.microphone ?? (isStopped ? [] : undefined))
    : undefined;
}

function microphoneSign() {
  const [state, purpose] = [h("strong"), h("span", "purpose")];
  const words = h("span", {}, state, " ", purpose);
  const sign = h("div", { class: "sign", role: "status" }, icon("microphone"), words);
  onAny(["speaker", "playback", "connection"], () => {
    const open = holders();
    sign.classList.toggle("live", Boolean(open?.length));
    setText(state, `Microphone ${open ? (open.length ? "live" : "off") : "unknown"}`);
    setText(purpose, open?.filter(Boolean).join(", "));
  });
  return sign;
}

/** @param {Page[]} pages */
function navigation(pages) {
  const links = pages.map((page) => {
    const count = h("span", "count");
    const href = `#${page.name.toLowerCase()}`;
    return { page, href, count, link: h("a", { href }, icon(page.icon), page.name, count) };
  });
  const turn = () => {
    const wanted = links.find(({ href }) => href === location.hash.split("/")[0]) ?? links[0];
    for (const one of links) {
      one.page.element.hidden = one !== wanted;
      one.link.ariaCurrent = one === wanted ? "page" : null;
    }
    return wanted?.page.element;
  };
  turn();
  addEventListener("hashchange", () => {
    turn()?.querySelector("h1")?.focus({ preventScroll: true });
    scrollTo(0, 0);
    dispatchEvent(new Event("turned"));
  });
  onAny(["listening", ...TROUBLE_FEEDS], () => {
    const { down, problems } = troubles();
    /** @type {Record<string, number | undefined>} */
    const counts = {
      Now: waitingCount(),
      Voice: latest("listening")?.waiters.length,
      Health: down.length + problems.length,
    };
    for (const { page, count } of links) setText(count, String(counts[page.name] || ""));
  });
  return h("nav", { "aria-label": "Views" }, ...links.map(({ link }) => link));
}
