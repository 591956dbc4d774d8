import { button, carefulButton, enable, newNote, submitOnEnter } from "../../controls.js";
import { h, rows, setSentence, setText } from "../../dom.js";
import { ask } from "../../gateway.js";
import { newBadge, section } from "../../pieces.js";
import { on } from "../../store.js";
import { capital, dotted } from "../../words.js";
import { TONES } from "./sessions.js";

/** @import { Launched } from "../../types.js" */

/** @type {Record<string, string>} */
const RECEIPTS = {
  delivered: "Delivered.",
  queued: "Queued until it can take it.",
  unconfirmed: "Sent, but it has not said that it has it.",
};

export function launched() {
  const list = h("ul", "cards");
  const none = setSentence(
    h("p", "hint"),
    'None. Start one with `vox launch claude "TASK"`, and steer it from here.',
  );
  const show = rows(list, (/** @type {Launched} */ it) => it.id, card);
  /** One that ends while it is in sight stays, as its field may hold unsent words. */
  const seen = new Set();
  on("launched", (all) => {
    for (const agent of all) if (agent.state !== "ended") seen.add(agent.id);
    const shown = all.filter((agent) => seen.has(agent.id));
    show(shown);
    none.hidden = shown.length > 0;
  });
  return section("Launched by Vox", { feed: "launched", service: "launcher" }, none, list);
}

/**
 * @param {Launched} first
 * @returns {import("../../dom.js").Row<Launched>}
 */
function card({ id }) {
  const [task, about, question] = [h("h3", { dir: "auto" }), h("p", "about"), h("p", "question")];
  const [badge, note] = [newBadge(), newNote()];
  const field = h("input", { placeholder: "Tell it something", "aria-label": `Words for ${id}` });
  const steer = button({ label: "Steer", look: "primary" }, note, async () => {
    const text = field.value;
    const receipt = await ask("steer", { id, text });
    if (field.value === text) field.value = "";
    return RECEIPTS[receipt];
  });
  submitOnEnter(field, steer);
  const interrupt = button({ label: "Interrupt" }, note, async () => {
    await ask("interrupt", { id });
  });
  const stop = carefulButton("Stop", note, async () => {
    await ask("stop_agent", { id });
    return "Stopped. Its work stays where it is.";
  });
  const controls = h("div", { class: "row", role: "group" }, field, steer, interrupt, stop);
  const head = h("div", "head", h("div", "grow", task, about), badge.element);
  return {
    element: h("li", "card launched", head, question, controls, note),
    update(agent) {
      setText(task, agent.task);
      setText(about, dotted(agent.id, agent.branch ?? agent.folder.split("/").pop()));
      setText(question, agent.waiting_for);
      badge.show(capital(agent.state), TONES[agent.state]);
      enable(controls, agent.state !== "ended");
    },
  };
}
