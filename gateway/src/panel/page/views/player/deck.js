// What is playing, and the controls for it.

import { button, enable, newNote, relabel } from "../../controls.js";
import { h, sentences, setText } from "../../dom.js";
import { ask } from "../../gateway.js";
import { icon, redraw } from "../../icons.js";
import { section } from "../../pieces.js";
import { latest, on, onAny } from "../../store.js";
import { dotted, tint } from "../../words.js";
import { position, volume } from "./sliders.js";

/** @import { Player } from "../../types.js" */

/** @param {"small" | "large"} size */
export function deck(size) {
  const [cover, title, about] = [
    h("span", "cover", icon("music")),
    h("h3", { dir: "auto" }),
    h("p", "about"),
  ];
  const [note, problems] = [newNote(), sentences("problems")];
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
    const id = track?.album_id ?? player.album_id;
    const album = latest("albums")?.albums.find((it) => it.id === id);
    const name = album?.name ?? player.name;
    const place = track && (track.of ?? 0) > 1 && `${track.index} of ${album?.total ?? track.of}`;
    card.classList.toggle("off", player.state === "off");
    tint(cover, name ?? "");
    redraw(cover.firstElementChild, album?.format ?? "music");
    setText(title, track?.title ?? name ?? "Nothing is playing");
    setText(about, dotted(doing(player), track?.title && track.title !== name && name, place));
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
  if (player.state === "off") return "Pick an album, or play the last one";
  if (player.paused) return "Paused";
  if (player.state === "retrying") return "Trying again";
  if (player.now_playing) return "";
  return player.generation.filling
    ? "It plays as soon as the first part is made"
    : "Nothing more to play";
}

/** @param {Player} player */
const hasSomething = (player) => Boolean(player.now_playing) || player.generation.filling;

/** @param {string} verb */
const drive = (verb) => ask("transport", { verb });

/** @param {HTMLElement} note */
function transport(note) {
  const toggle = button(
    { label: "Play", icon: "play", look: "round primary big" },
    note,
    async () => {
      const player = latest("player");
      if (player && hasSomething(player)) await drive(player.paused ? "resume" : "pause");
      else await ask("play", { format: "music", album: "" });
    },
  );
  const previous = button({ label: "Previous", icon: "previous", look: "round" }, note, () =>
    drive("prev"),
  );
  const next = button({ label: "Next", icon: "next", look: "round" }, note, () => drive("next"));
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
