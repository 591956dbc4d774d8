// The position and the volume. Neither jumps while it is being dragged.

import { enable, isDisabled, tell, tellFailure } from "../../controls.js";
import { h, setText } from "../../dom.js";
import { ask } from "../../gateway.js";
import { isConnected } from "../../secret.js";
import { icon } from "../../icons.js";
import { latest, on } from "../../store.js";
import { length } from "../../words.js";

const TICK_MS = 500;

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
    isHeld = !isDisabled(input);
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
  const letGo = () => setTimeout(() => (isHeld &&= underWay > 0));
  for (const end of ["pointerup", "pointercancel", "blur"]) input.addEventListener(end, letGo);
  return { input, reading, show };
}

/** @param {HTMLElement} note */
export function position(note) {
  const { input, reading, show } = slider("Position", note, length, (seconds) =>
    ask("seek", { seconds }),
  );
  const whole = h("span", "reading");
  let toldAt = 0;
  const advance = () => {
    const player = latest("player");
    if (!player) return;
    const isMoving = player.audible && !player.paused && isConnected();
    const since = isMoving ? (performance.now() - toldAt) / 1000 : 0;
    show((player.now_playing?.position_seconds ?? 0) + since);
  };
  on("player", ({ now_playing: track }) => {
    toldAt = performance.now();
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
