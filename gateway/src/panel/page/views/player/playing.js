// Driving the player, for the deck, the tiles and the track lists alike.

import { ask, isFor } from "../../gateway.js";
import { newNote } from "../../notes.js";
import { latest, on, publish } from "../../store.js";

/** @import { Album, Player } from "../../types.js" */

/** @param {Player} player */
export const hasSomething = (player) => Boolean(player.now_playing) || player.generation.filling;

/** @param {string?} [id] */
export const albumOf = (id) => latest("albums")?.albums.find((it) => it.id === id);

/** The one whose track is sounding, or else the one that is waited for. */
export function presentAlbum() {
  const player = latest("player");
  return albumOf(player?.now_playing?.album_id ?? player?.album_id);
}

let [stops, wasOff] = [0, true];
on("player", ({ state }) => {
  if (state === "off" && !wasOff) stops++;
  wasOff = state === "off";
});

/** Its failures go when the player moves on or is stopped. One that only tries again has not. */
export function playerNote() {
  return newNote(() => {
    const player = latest("player");
    const track = player?.now_playing;
    const isOn = player?.audible || player?.paused;
    return [stops, isOn && [track?.album_id, track?.index, player.paused]];
  });
}

/** @param {string} verb */
export const drive = (verb) => ask("transport", { verb });

/** @param {Player} player */
export const pauseOrResume = (player) => drive(player.paused ? "resume" : "pause");

/**
 * @param {Album} album
 * @param {number} [part]
 */
export async function play({ id, format, name }, part) {
  try {
    await ask("play", { format, album: id, part });
  } catch (error) {
    if (!isFor(error, "UNKNOWN_ALBUM")) throw error;
    publish("albums", { ok: await ask("albums") });
    gone.dispatchEvent(new CustomEvent("album", { detail: name }));
  }
}

/** Tells of an album that was found to be gone, as its own tile goes with it. */
export const gone = new EventTarget();
