// The position and the volume. Neither jumps while it is being dragged.

import { enable, isDisabled } from "../../controls.js";
import { h, setText } from "../../dom.js";
import { ask } from "../../gateway.js";
import { icon } from "../../icons.js";
import { tell, tellFailure } from "../../notes.js";
import { isConnected } from "../../secret.js";
import { latest, on } from "../../store.js";
import { length } from "../../words.js";

const TICK_MS = 500;
/** In seconds. The very end of a track is no place in it. */
const LAST_MOMENT = 0.1;

/**
 * @param {string} label
 * @param {HTMLElement} note
 * @param {(value: number) => string} describe
 * @param {(value: number) => Promise<unknown>} commit
 */
function slider(label, note, describe, commit) {
  const input = h("input", { type: "range", "aria-label": label });
  const reading = h("span", { class: "reading", "aria-hidden": "true" });
  let [isHeld, underWay, real] = [false, 0, 0];
  let [isDown, isDropped] = [false, false];
  const paint = () => {
    input.ariaValueText = describe(input.valueAsNumber);
    input.style.setProperty(
      "--filled",
      `${(100 * input.valueAsNumber) / Number(input.max || 100) || 0}%`,
    );
    setText(reading, input.ariaValueText);
  };
  /** @param {number} value */
  const show = (value) => {
    real = value;
    if (!isHeld) input.valueAsNumber = value;
    paint();
  };
  input.addEventListener("input", () => {
    isHeld = !isDisabled(input) && !isDropped;
    show(real);
  });
  input.addEventListener("change", async () => {
    if (!isHeld) return;
    const wanted = input.valueAsNumber;
    tell(note, "");
    underWay++;
    try {
      await commit(wanted);
      real = wanted;
    } catch (error) {
      tellFailure(note, error);
    }
    underWay--;
    if (input.valueAsNumber === wanted) isHeld = false;
    show(real);
  });
  // A drag that ends where it began is no change.
  const letGo = () =>
    setTimeout(() => {
      isHeld &&= underWay > 0;
      isDown = isDropped = false;
    });
  for (const end of ["pointerup", "pointercancel", "blur"]) input.addEventListener(end, letGo);
  /** Whatever is being dragged no longer counts, until the thumb is taken up again. */
  const drop = () => {
    isDropped = isHeld && isDown;
    isHeld = false;
  };
  input.addEventListener("pointerdown", () => (isDown = true));
  return { input, reading, show, drop };
}

/** @param {HTMLElement} note */
export function position(note) {
  const { input, reading, show, drop } = slider("Position", note, length, (wanted) => {
    const end = latest("player")?.now_playing?.length_seconds ?? 0;
    return ask("seek", { seconds: Math.max(0, Math.min(wanted, end - LAST_MOMENT)) });
  });
  const whole = h("span", "reading");
  let [toldAt, present] = [0, ""];
  const advance = () => {
    const player = latest("player");
    if (!player) return;
    const isMoving = player.audible && !player.paused && isConnected();
    const since = isMoving ? (performance.now() - toldAt) / 1000 : 0;
    show((player.now_playing?.position_seconds ?? 0) + since);
  };
  on("player", ({ now_playing: track }) => {
    toldAt = performance.now();
    // A place in one track means nothing in the next.
    const before = present;
    present = `${track?.album_id} ${track?.index}`;
    if (present !== before) drop();
    const seconds = track?.length_seconds ?? 0;
    input.max = String(Math.floor(seconds));
    enable(input, seconds > 0);
    setText(whole, length(seconds));
    advance();
  });
  setInterval(() => latest("player")?.audible && advance(), TICK_MS);
  return h("div", "position", reading, input, whole);
}

/** @param {HTMLElement} note */
export function volume(note) {
  const { input, reading, show } = slider(
    "Volume",
    note,
    (it) => `${it}%`,
    (percent) => ask("volume", { percent }),
  );
  on("player", (player) => show(player.volume ?? 100));
  return h("div", "volume", icon("volume"), input, reading);
}
