// One thing that a session waits on, with the buttons that answer it.

import { button } from "../../controls.js";
import { h, setText } from "../../dom.js";
import { ask } from "../../gateway.js";
import { setMarkdown } from "../../markdown.js";

/** @import { Request } from "../../types.js" */

/** @param {Request} request */
export const isDialog = (request) => ["permission", "plan", "choice"].includes(request.kind);

/**
 * @param {Request} first
 * @param {HTMLElement} note
 * @param {(send: (words: string) => Promise<unknown>) => Promise<unknown>} withWords Lends the box's.
 * @returns {import("../../dom.js").Row<Request>}
 */
export function requestRow({ id: who, kind, questions }, note, withWords) {
  const text = h("div", { class: `question ${kind}`, dir: kind === "permission" ? "ltr" : "auto" });
  /** @type {Request?} */
  let whole = null;
  /** @type {Request} */
  let shown;
  const open = button({ label: "This is cut. Show all" }, note, async () => {
    whole = await ask("whole_request", { who });
    update(shown);
  });
  const approve = button({ label: "Approve", look: "primary answer" }, note, async () => {
    await ask("approve", { who });
  });
  const deny = button({ label: "Deny", look: "answer" }, note, async () => {
    await withWords((words) => ask("deny", { who, words }));
  });
  // Anything more than one choice of one question is typed.
  const [only, second] = questions;
  const labels = only && !second && !only.multiple ? only.options : [];
  // So is a choice between labels that read alike.
  const options = (new Set(labels).size === labels.length ? labels : []).map((label) =>
    button({ label, look: "answer" }, note, async () => {
      await ask("reply", { who, text: label });
    }),
  );
  /** @param {Request} request */
  function update(request) {
    shown = request;
    // What can be approved is shown letter for letter.
    (kind === "done" || kind === "question" ? setMarkdown : setText)(text, (whole ?? request).text);
    open.hidden = !request.is_cut || whole !== null;
    // An approval covers only what has been shown.
    approve.hidden = !request.answers.includes("approve") || (whole ?? request).is_cut;
    deny.hidden = !request.answers.includes("deny");
    for (const option of options) option.hidden = !request.answers.includes("reply");
    answers.hidden = !answers.querySelector(":scope > :not([hidden])");
  }
  const answers = h("div", "row", open, approve, deny, ...options);
  return { element: h("div", "request", text, answers), update };
}
