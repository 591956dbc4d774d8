// Times, counts and names, for people.

/** @param {string} word */
export const capital = (word) => word.charAt(0).toUpperCase() + word.slice(1);

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) =>
  `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

/** @param {(string | null | undefined | false)[]} parts */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/** @param {string[]} names */
export const listed = (names) => new Intl.ListFormat("en").format(names);

/** @param {number} seconds */
export function length(seconds) {
  const whole = Math.floor(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const rest = [...(hours ? [minutes] : []), whole % 60].map((it) => String(it).padStart(2, "0"));
  return [hours || minutes, ...rest].join(":");
}

const TIME = new Intl.DateTimeFormat([], { timeStyle: "short" });
const DAY = new Intl.DateTimeFormat([], { month: "short", day: "numeric" });

/**
 * With its day, unless that is today.
 * @param {string?} moment
 */
export function clock(moment) {
  if (!moment) return "";
  const date = new Date(moment);
  const isToday = date.toDateString() === new Date().toDateString();
  return isToday ? TIME.format(date) : `${DAY.format(date)}, ${TIME.format(date)}`;
}

/** @param {string?} moment */
export function age(moment) {
  if (!moment) return "";
  const minutes = Math.floor((Date.now() - Date.parse(moment)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / 1440)} days`;
}

/**
 * Gives an element the colour that goes with a name, wherever that name appears.
 * @param {HTMLElement} element
 * @param {string} name
 */
export function tint(element, name) {
  let hue = 0;
  for (const letter of name) hue = (hue * 31 + (letter.codePointAt(0) ?? 0) * 137) % 360;
  element.style.setProperty("--hue", String(hue));
}

/** @type {Record<string, string>} */
export const RECEIPTS = {
  delivered: "Delivered.",
  queued: "Queued until it can take it.",
  unconfirmed: "Sent, but it has not said that it has it.",
};
