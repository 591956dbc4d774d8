// An album's tracks. Any of them can be played, and the rest follow it.

import { attempt, enable } from "../../controls.js";
import { h, rows, setText } from "../../dom.js";
import { section } from "../../pieces.js";
import { latest, onAny } from "../../store.js";
import { dotted, length } from "../../words.js";
import { play, playerNote, presentAlbum } from "./playing.js";

/** @import { Album, Part } from "../../types.js" */
/** @typedef {Part & { of: Album, failure?: string }} Shown */

export function trackList() {
  const [list, note] = [h("ol", "tracks"), playerNote()];
  const showRows = rows(
    list,
    (/** @type {Shown} */ it) => `${it.of.id} ${it.index}`,
    (it) => track(it, note),
  );
  /** @type {(album: Album, parts: (Part & { failure?: string })[]) => void} */
  const show = (album, parts) => showRows(parts.map((part) => ({ ...part, of: album })));
  return { element: h("div", {}, list, note), show };
}

/**
 * @param {Shown} first
 * @param {HTMLElement} note
 * @returns {import("../../dom.js").Row<Shown>}
 */
function track({ of: album, index }, note) {
  const [title, about, time] = [
    h("span", { dir: "auto" }),
    h("span", "about"),
    h("span", "reading"),
  ];
  const words = h("span", "grow", title, about);
  const control = h("button", { type: "button" }, h("span", "reading", String(index)), words, time);
  control.addEventListener("click", () => attempt(control, note, () => play(album, index)));
  return {
    element: h("li", {}, control),
    update(part) {
      const playing = latest("player")?.now_playing;
      setText(title, part.title || `${album.format === "music" ? "Track" : "Part"} ${index}`);
      setText(about, part.failure ?? dotted(part.artist, part.album !== album.name && part.album));
      setText(time, part.seconds === null ? "" : length(part.seconds));
      enable(control, !part.failure);
      control.ariaCurrent =
        playing?.album_id === album.id && playing.index === index ? "true" : null;
    },
  };
}

/** Those of the album that is on the player, with any that could not be made or played. */
export function presentTracks() {
  const list = trackList();
  const element = section("Tracks", { feed: "albums" }, h("div", "card present", list.element));
  element.hidden = true;
  onAny(["albums", "player"], () => {
    const [album, player] = [presentAlbum(), latest("player")];
    const failed = (player && player.album_id === album?.id ? player.failed_parts : []).map(
      ({ index, reason }) => ({
        index,
        title: "",
        artist: "",
        album: "",
        seconds: null,
        failure: reason,
      }),
    );
    const sound = album?.parts.filter((part) => !failed.some((it) => it.index === part.index));
    const parts = [...(sound ?? []), ...failed].toSorted((a, b) => a.index - b.index);
    element.hidden = parts.length === 0;
    if (album) list.show(album, parts);
  });
  return element;
}
