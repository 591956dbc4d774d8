// Pairing a phone through ntfy.

import { sentences } from "../../advice.js";
import { button, carefulButton } from "../../controls.js";
import { h, setText } from "../../dom.js";
import { ask } from "../../gateway.js";
import { qrCode } from "../../icons.js";
import { newNote } from "../../notes.js";
import { section } from "../../pieces.js";
import { latest, on } from "../../store.js";

export function phone() {
  const [state, problems] = [h("p"), sentences("problems")];
  const [form, address] = [pairingForm(), subscription()];
  const note = newNote(() => [latest("phone")?.server, form.read()]);
  const pair = button({ label: "Pair a phone", look: "primary" }, note, async () => {
    address.show(await ask("pair_phone", form.read()));
    form.forgetToken();
  });
  const test = button({ label: "Send a test" }, note, async () => {
    await ask("test_phone");
    return "The server has it. Look at your phone.";
  });
  const unpair = carefulButton("Unpair", note, async () => {
    await ask("unpair_phone");
    return "Nothing more will be sent.";
  });
  let wasPaired = false;
  on("phone", ({ server, answers, problems: all }) => {
    const what = answers
      ? "with each request's text, and buttons to answer it"
      : "with no request's text";
    setText(
      state,
      server
        ? `Pushes go through ${server}, ${what}.`
        : "No phone is paired. Vox reaches one through the ntfy app, and sends nothing until then.",
    );
    form.element.hidden = pair.hidden = Boolean(server);
    test.hidden = unpair.hidden = !server;
    if (wasPaired && !server) address.show(null);
    wasPaired = Boolean(server);
    problems.show(all);
  });
  const buttons = h("div", "row", pair, test, unpair);
  const card = h(
    "div",
    "card phone",
    state,
    form.element,
    address.element,
    buttons,
    note,
    problems.element,
  );
  return section("Phone", { feed: "phone", service: "conversation", isInner: true }, card);
}

function pairingForm() {
  const plain = { autocomplete: "off", spellcheck: "false" };
  const server = h("input", { ...plain, inputmode: "url", placeholder: "https://ntfy.sh" });
  const token = h("input", { type: "password", autocomplete: "new-password", placeholder: "None" });
  const [answers, privacy] = [h("input", { type: "checkbox", role: "switch" }), h("p", "hint")];
  const describe = () => {
    const where = server.value.trim() || "the public server ntfy.sh";
    const what = answers.checked
      ? "the text of its request. Whoever runs it, or learns the address, can read that and answer as you"
      : "the kind of need, and nothing more";
    setText(privacy, `A push will go through ${where}, with the session's name and ${what}.`);
  };
  const element = h(
    "div",
    "stack tight",
    h("div", "fields", h("label", {}, "Server", server), h("label", {}, "Its access token", token)),
    h("label", "head", answers, "Answer from the phone"),
    privacy,
  );
  element.addEventListener("input", describe);
  describe();
  return {
    element,
    read: () => ({
      server: server.value.trim(),
      token: token.value.trim(),
      answers: answers.checked,
    }),
    forgetToken: () => (token.value = ""),
  };
}

/** The address is a secret, which is told only when it is made. */
function subscription() {
  const element = h("div", { class: "subscription", hidden: "" });
  /** @param {{ url: string, privacy: string, code: boolean[][] }?} paired */
  const show = (paired) => {
    element.hidden = !paired;
    element.replaceChildren();
    if (!paired) return;
    const steps = "Subscribe to this in the ntfy app, then send a test. It is shown only now.";
    const words = h(
      "div",
      "grow stack tight",
      h("p", {}, steps),
      h("code", {}, paired.url),
      h("p", "hint", paired.privacy),
    );
    element.append(qrCode(paired.code, "The address as a QR code"), words);
  };
  return { element, show };
}
