import { h } from "../dom.js";
import { view } from "../pieces.js";
import { deck } from "./player/deck.js";
import { library } from "./player/library.js";
import { presentTracks } from "./player/tracks.js";

export function player() {
  return view("Player", h("div", "stack", deck("large"), presentTracks(), library()));
}
