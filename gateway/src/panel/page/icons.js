// Line drawings on a grid of 24.

const PATHS = {
  now: "M3 12h4l3-8 4 16 3-8h4",
  music: "M9 18V5l11-2v13M9 18a3 3 0 1 1-6 0 3 3 0 0 1 6 0m11-2a3 3 0 1 1-6 0 3 3 0 0 1 6 0",
  podcast: "M4 15v-3a8 8 0 0 1 16 0v3M4 14h3v6H5a1 1 0 0 1-1-1zm16 0h-3v6h2a1 1 0 0 0 1-1z",
  audiobook: "M12 7v13M12 7c-2-2-5-2.5-9-2v13c4-.5 7 0 9 2 2-2 5-2.5 9-2V5c-4-.5-7 0-9 2",
  history: "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0m-9-5v5l3 2",
  microphone: "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zm-4 5a7 7 0 0 0 14 0m-7 7v3",
  settings:
    "M4 7h9m4 0h3M4 17h3m4 0h9M17 7a2 2 0 1 1-4 0 2 2 0 0 1 4 0m-6 10a2 2 0 1 1-4 0 2 2 0 0 1 4 0",
  health: "M12 20S3.5 15 3.5 9A4.5 4.5 0 0 1 12 7a4.5 4.5 0 0 1 8.5 2c0 6-8.5 11-8.5 11",
  play: "M8 5v14l11-7z",
  pause: "M7 5h3v14H7zm7 0h3v14h-3z",
  stop: "M7 7h10v10H7z",
  previous: "M18 6v12l-9-6zM6 6v12",
  next: "M6 6v12l9-6zm12 0v12",
  volume: "M4 10v4h3l5 4V6l-5 4zm12-1a4 4 0 0 1 0 6m2.5-9a8 8 0 0 1 0 12",
  hush: "M4 10v4h3l5 4V6l-5 4zm12-.5 5 5m0-5-5 5",
  replay: "M4 4v5h5M4.5 9A8 8 0 1 1 4 13",
  moon: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5",
  call: "M5 4h4l2 5-2.5 1.5a11 11 0 0 0 5 5L15 13l5 2v4a1 1 0 0 1-1 1A16 16 0 0 1 4 5a1 1 0 0 1 1-1",
  search: "M17 10.5a6.5 6.5 0 1 1-13 0 6.5 6.5 0 0 1 13 0m-1.8 4.7L20 20",
  list: "M9 7h11M9 12h11M9 17h11M4.5 7h.01M4.5 12h.01M4.5 17h.01",
  agent: "M4 5h16v14H4zm4 5 2.5 2L8 14m5 .5h3",
};
const SOLID = new Set(["play", "pause", "stop", "previous", "next"]);
const SVG = "http://www.w3.org/2000/svg";

/** @typedef {keyof typeof PATHS} Icon */

/** @param {Icon} name */
export function icon(name) {
  const drawing = document.createElementNS(SVG, "svg");
  drawing.setAttribute("viewBox", "0 0 24 24");
  drawing.setAttribute("aria-hidden", "true");
  drawing.append(document.createElementNS(SVG, "path"));
  redraw(drawing, name);
  return drawing;
}

/**
 * @param {Element?} drawing
 * @param {Icon} name
 */
export function redraw(drawing, name) {
  drawing?.setAttribute("class", SOLID.has(name) ? "icon solid" : "icon");
  drawing?.firstElementChild?.setAttribute("d", PATHS[name]);
}

/**
 * @param {boolean[][]} rows Whether each square is dark.
 * @param {string} label
 */
export function qrCode(rows, label) {
  const [drawing, path] = [
    document.createElementNS(SVG, "svg"),
    document.createElementNS(SVG, "path"),
  ];
  const squares = rows.flatMap((row, y) =>
    row.map((isDark, x) => (isDark ? `M${x} ${y}h1v1h-1z` : "")),
  );
  path.setAttribute("d", squares.join(""));
  // A reader needs four clear squares all round.
  const viewBox = `-4 -4 ${rows.length + 8} ${rows.length + 8}`;
  const attributes = { viewBox, class: "qr", role: "img", "aria-label": label };
  for (const [name, value] of Object.entries(attributes)) drawing.setAttribute(name, value);
  drawing.append(path);
  return drawing;
}
