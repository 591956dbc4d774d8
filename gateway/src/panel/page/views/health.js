// The services, the link and the providers, and whatever is wrong.

import { sentences, setAdvice } from "../advice.js";
import { button, carefulButton } from "../controls.js";
import { h, newId, rows, setSentence, setText } from "../dom.js";
import { ask } from "../gateway.js";
import { newNote } from "../notes.js";
import { newBadge, section, view } from "../pieces.js";
import { latest, on, onAny } from "../store.js";
import { TROUBLE_FEEDS, troubles } from "../troubles.js";
import { SERVICES } from "../types.js";
import { capital, clock, counted, dotted } from "../words.js";

/** @import { Tone } from "../pieces.js" */
/** @import { Links, Provider, ServiceName } from "../types.js" */
/** @typedef {{ name: string, about: string, state: string, tone: Tone, why?: string? }} Finding */

const PLACES = { here: "On this machine", link: "On the linked laptop", elsewhere: "Elsewhere" };

export function health() {
  const [lead, problems] = [h("p", { class: "lead", role: "status" }), sentences("problems")];
  onAny(TROUBLE_FEEDS, () => {
    const now = troubles();
    setText(lead, headline(now));
    problems.show(now.problems);
  });
  const columns = h(
    "div",
    "columns even",
    h("div", "stack", services(), links(), checks()),
    providers(),
  );
  return view("Health", lead, problems.element, columns);
}

/** @param {ReturnType<typeof troubles>} now */
function headline({ down, problems }) {
  if (down.length > 0) return `Down: ${down.join(", ")}.`;
  if (!SERVICES.every((service) => latest(service))) return "Asking the services…";
  if (problems.length === 0) return "All five services are up.";
  return `${counted(problems.length, "problem")}, though all five services are up.`;
}

/** The process of each service that answers. */
const processes = () => SERVICES.map((service) => latest(service)?.pid);

function findings() {
  const element = h("ul", "card list");
  const show = rows(
    element,
    (/** @type {Finding} */ it) => it.name,
    () => {
      const [name, about, why, badge] = [h("h3"), h("p", "about"), h("p", "why"), newBadge()];
      return {
        element: h("li", {}, h("div", "head", h("div", "grow", name, about), badge.element), why),
        update(/** @type {Finding} */ finding) {
          setText(name, finding.name);
          setText(about, finding.about);
          setAdvice(why, finding.why ?? "");
          badge.show(finding.state, finding.tone);
        },
      };
    },
  );
  return { element, show };
}

/** @type {(title: string, ...children: HTMLElement[]) => HTMLElement} */
function titled(title, ...children) {
  const id = newId();
  return h(
    "section",
    { "aria-labelledby": id },
    h("h2", { id }, title),
    h("div", "body", ...children),
  );
}

function services() {
  const [list, note] = [findings(), newNote(processes)];
  const start = button({ label: "Start what is missing" }, note, () => ask("start"));
  const restart = carefulButton("Restart", note, async () => {
    await ask("restart");
    return "Restarted.";
  });
  onAny([...SERVICES, "connection"], () => {
    const all = SERVICES.map(ofService);
    list.show(all);
    start.hidden = !all.some((it) => it.state === "Not running");
    restart.hidden = !SERVICES.some((service) => latest(service)?.place === "here");
  });
  return titled("Services", list.element, h("div", {}, h("div", "row", start, restart), note));
}

/** @type {(name: ServiceName) => Finding} */
function ofService(name) {
  const service = latest(name);
  if (!service) return { name, about: "", state: "Asking…", tone: "plain" };
  const { up, pid, version, place, endpoint, problem } = service;
  const about = dotted(
    PLACES[place],
    place === "elsewhere" && endpoint,
    up && `process ${pid}`,
    version,
  );
  if (up) return { name, about, state: "Up", tone: problem ? "attention" : "good", why: problem };
  return {
    name,
    about,
    state: problem ? "Down" : "Not running",
    tone: problem ? "bad" : "attention",
    why: problem,
  };
}

function links() {
  const list = findings();
  on("links", (now) => list.show(ofLinks(now)));
  return section("Link", { feed: "links" }, list.element);
}

/** @type {(links: Links) => Finding[]} */
function ofLinks({ laptop, boxes }) {
  /** @type {Finding[]} */
  const all = boxes.map(({ name, host, state, error }) => ({
    name,
    about: `${host} sounds on this machine`,
    state: capital(state),
    tone: state === "up" ? "good" : "attention",
    why: error,
  }));
  if (laptop) {
    const about = `This machine sounds there, as ${laptop.name}`;
    all.unshift({
      name: `To ${laptop.host}`,
      about,
      state: laptop.up ? "Up" : "Away",
      tone: laptop.up ? "good" : "bad",
    });
  }
  const why = "To hear a dev box, run `vox link HOST` on the machine with the speakers.";
  return all.length ? all : [{ name: "No link", about: "", state: "Off", tone: "plain", why }];
}

function providers() {
  const list = findings();
  onAny(["providers", "listening"], () => {
    const [speaking, listening] = [latest("providers"), latest("listening")];
    if (!speaking) return;
    const all = speaking.providers.map(ofProvider);
    if (listening) {
      const name = `${listening.provider} recognition`;
      all.push({
        ...ofProvider({ name, reason: null, problem: listening.problem, destination: null }),
        about: "Turns your speech into text",
      });
    }
    list.show(all);
  });
  return section("Providers", { feed: "providers", service: "synth" }, list.element);
}

/** @type {(provider: Provider) => Finding} */
function ofProvider({ name, reason, problem, destination }) {
  const stays = problem ? "" : "Words stay on synth's machine";
  const about = destination ? `Sends words to ${destination}` : stays;
  if (!problem) return { name, about, state: "Ready", tone: "good" };
  // Most people have no key for most vendors, and that is no trouble.
  if (reason === "NO_KEY") return { name, about, state: "No key", tone: "plain" };
  return { name, about, state: "Not ready", tone: "attention", why: problem };
}

/** @type {Record<string, [string, Tone]>} */
const VERDICTS = {
  pass: ["Passed", "good"],
  warn: ["Warning", "attention"],
  fail: ["Failed", "bad"],
};

const rank = (/** @type {string} */ kind) => Object.keys(VERDICTS).indexOf(kind);

function checks() {
  const [list, note, when] = [
    findings(),
    newNote(processes),
    h("p", { class: "hint", role: "status" }),
  ];
  /** @type {ReturnType<typeof processes>} Those that the results speak of. */
  let checked = [];
  onAny(SERVICES, () => {
    const now = processes();
    if (checked.every((pid, at) => !pid || pid === now[at])) return;
    checked = [];
    list.show([]);
    setText(when, "A service has stopped since the checks were run. Run them again.");
  });
  const run = button({ label: "Run the checks" }, note, async () => {
    /** @type {{ checks: { name: string, status_kind: string, message: string }[] }} */
    const report = await ask("doctor");
    checked = processes();
    setText(when, `As things stood at ${clock(new Date().toISOString())}:`);
    const worstFirst = report.checks.toSorted((a, b) => rank(b.status_kind) - rank(a.status_kind));
    const byName = Map.groupBy(worstFirst, (check) => check.name);
    list.show(
      Array.from(byName, ([name, group]) => {
        const [state, tone] = VERDICTS[group[0]?.status_kind ?? ""] ?? ["", "plain"];
        return { name, about: "", state, tone, why: group.map((it) => it.message).join(" ") };
      }),
    );
  });
  const hint = setSentence(
    h("p", "hint"),
    "The same as `vox doctor`: it tries the voice and opens the speaker.",
  );
  return titled("Checks", hint, h("div", {}, run, note), when, list.element);
}
