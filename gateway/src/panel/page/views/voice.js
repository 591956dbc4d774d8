import { h } from "../dom.js";
import { view } from "../pieces.js";
import { call } from "./voice/call.js";
import { message } from "./voice/message.js";

export function voice() {
  const lead = h("p", "lead", "Vox listens at its own microphone, not this browser's.");
  return view("Voice", lead, h("div", "columns even", message(), call()));
}
