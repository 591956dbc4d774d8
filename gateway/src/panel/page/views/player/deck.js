// What is playing, and the controls for it.

import { sentences } from "../../advice.js";
import { button, enable, relabel } from "../../controls.js";
import { h, setText } from "../../dom.js";
import { ask, isFor } from "../../gateway.js";
import { icon, redraw } from "../../icons.js";
import { brief } from "../../notes.js";
import { section } from "../../pieces.js";
import { latest, on, onAny } from "../../store.js";
import { dotted, tint } from "../../words.js";
import {
  albumOf,
  drive,
  hasSomething,
  pauseOrResume,
  play,
  playerNote,
  presentAlbum,
} from "./playing.js";
import { position, volume } from "./sliders.js";

/** @import { Player } from "../../types.js" */

/** @param {"small" | "large"} size */
export function deck(size) {
  const [cover, title, about] = [
    h("span", "cover", icon("music")),
    h("h3", { dir: "auto" }),
    h("p", "about"),
  ];
  const [note, problems] = [playerNote(), sentences("problems")];
  const head = h("div", "head", cover, h("div", "grow", title, about));
  const controls = h("div", "controls", transport(note), size === "large" && volume(note));
  const card = h(
    "div",
    `card deck ${size}`,
    head,
    position(note),
    controls,
    note,
    making(),
    problems.element,
  );
  onAny(["player", "albums"], () => {
    const player = latest("player");
    if (!player) return;
    const track = player.now_playing;
    const album = presentAlbum();
    const artist = album?.parts.find((it) => it.index === track?.index)?.artist;
    const name = album?.name ?? player.name;
    const place = track && (track.of ?? 0) > 1 && `${track.index} of ${album?.total ?? track.of}`;
    card.classList.toggle("off", player.state === "off");
    tint(cover, name ?? "");
    redraw(cover.firstElementChild, album?.format ?? "music");
    setText(title, track?.title ?? name ?? "Nothing is playing");
    setText(
      about,
      dotted(doing(player), artist, track?.title && track.title !== name && name, place),
    );
    problems.show([player.last_error, player.playback_error].filter((it) => it !== null));
  });
  return section(
    size === "large" ? "Now playing" : "Playing",
    { feed: "player", service: "programs" },
    card,
  );
}

/** @param {Player} player */
function doing(player) {
  const last = lastPlayed();
  if (player.state === "off") return `Pick an album${last ? `, or play ${last.name} again` : ""}`;
  if (player.paused) return "Paused";
  if (player.state === "retrying") return "Trying again";
  if (player.now_playing) return player.state === "failed" ? "No more is being made" : "";
  return player.generation.filling
    ? "It plays as soon as the first part is made"
    : "Nothing more to play";
}

const lastPlayed = () => albumOf(latest("albums")?.last_played);

/** @param {HTMLElement} note */
function transport(note) {
  const toggle = button({ label: "Play", icon: "play", look: "round primary big" }, note, () => {
    const player = latest("player");
    if (player && hasSomething(player)) return pauseOrResume(player);
    const album = lastPlayed();
    if (album) return play(album);
    const advice = latest("albums")?.albums.length
      ? "Pick an album in the library."
      : "The library is empty, so there is nothing to play yet.";
    return brief(advice, () => latest("player")?.state === "off");
  });
  const previous = button(
    { label: "Previous", icon: "previous", look: "round repeats" },
    note,
    () =>
      // With none before it, the track begins again.
      drive("prev").catch((error) => {
        if (!isFor(error, "NO_SUCH_PART") || !latest("player")?.now_playing) throw error;
        return ask("seek", { seconds: 0 });
      }),
  );
  const next = button({ label: "Next", icon: "next", look: "round repeats" }, note, () =>
    drive("next"),
  );
  const stop = button({ label: "Stop", icon: "stop", look: "round" }, note, () => drive("stop"));
  on("player", (player) => {
    const isPlaying = hasSomething(player) && !player.paused;
    relabel(toggle, isPlaying ? "Pause" : "Play", isPlaying ? "pause" : "play");
    for (const control of [previous, next, stop]) enable(control, player.state !== "off");
  });
  return h("div", "transport", previous, toggle, next, stop);
}

function making() {
  const [words, bar] = [h("span"), h("progress")];
  const element = h("label", "making", words, bar);
  on("player", ({ generation: { filling, ready, total } }) => {
    element.hidden = !filling;
    setText(words, `${ready ?? 0} of ${total ?? 0} made`);
    bar.max = total || 1;
    bar.value = ready ?? 0;
  });
  return element;
}
