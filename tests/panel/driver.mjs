// One Chromium with one page. It takes a line of JSON for each step, and answers with a line.
// Its arguments are the browser, and the folder that has playwright-core and axe-core.

import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";

const [executablePath = "", tools = ""] = process.argv.slice(2);
const require = createRequire(`${tools}/`);
/** @type {typeof import("playwright-core")} */
const { chromium } = require("playwright-core");

const browser = await chromium.launch({
  executablePath,
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
  ],
});
// With no GPU, an animation takes the CPU that the audio needs.
const page = await browser.newPage({
  viewport: { width: 1200, height: 800 },
  reducedMotion: "reduce",
});
page.setDefaultTimeout(45_000);

/** Script errors, breaches of the content policy, dialogs, and requests to other origins. */
const complaints = /** @type {string[]} */ ([]);
page.on("pageerror", (error) => complaints.push(String(error.stack)));
page.on("dialog", (dialog) => complaints.push(`a dialog: ${dialog.message()}`));
page.on("console", (line) => {
  const isNetwork = line.text().startsWith("Failed to load resource: net::");
  if (line.type() === "error" && !isNetwork) complaints.push(line.text());
});
let origin = "";
page.on("request", (request) => {
  if (new URL(request.url()).origin !== origin) complaints.push(`a request for ${request.url()}`);
});

/** @param {string} selector */
const shown = (selector) => page.locator(selector).filter({ visible: true }).first();

/** @type {Record<string, (...words: string[]) => Promise<unknown>>} */
const steps = {
  async open(url = "") {
    origin = new URL(url).origin;
    await page.goto(url);
  },
  /** Takes the page's files from a folder, and not from the program. */
  serve: (folder = "") =>
    page.route("**/page/**", (route) =>
      route.fulfill({
        path: folder + new URL(route.request().url()).pathname.slice("/page".length),
      }),
    ),
  reload: async () => void (await page.reload()),
  click: (selector = "") => shown(selector).click(),
  "double-click": (selector = "") => shown(selector).dblclick(),
  /** Presses the pointer on its middle, until `release`. */
  async hold(selector = "") {
    await shown(selector).hover();
    await page.mouse.down();
  },
  release: () => page.mouse.up(),
  fill: (selector = "", text = "") => shown(selector).fill(text),
  choose: (selector = "", value = "") => shown(selector).selectOption(value),
  focus: (selector = "") => shown(selector).focus(),
  /** Presses Tab until the focus is there, as someone with no pointer must. */
  async "tab-to"(selector = "") {
    const target = shown(selector);
    await target.waitFor();
    for (let presses = 0; presses < 100; presses++) {
      const place = await target.evaluate((it) => {
        const { x, y, width, height } = it.getBoundingClientRect();
        const isInSight = it.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        return it === document.activeElement && (isInSight ? "seen" : "hidden");
      });
      if (place === "hidden") throw new Error("It has the focus, but cannot be seen.");
      if (place) return;
      await page.keyboard.press("Tab");
    }
    throw new Error("Tab never reaches it.");
  },
  /** Each further `down` is a repeat, as from a key that is held. */
  down: (key = "") => page.keyboard.down(key),
  up: (key = "") => page.keyboard.up(key),
  press: (key = "") => page.keyboard.press(key),
  type: (text = "") => page.keyboard.type(text),
  see: (selector = "") => shown(selector).waitFor(),
  miss: (selector = "") => shown(selector).waitFor({ state: "detached" }),
  value: (selector = "") => shown(selector).inputValue(),
  evaluate: (expression = "") => page.evaluate(expression),
  complaints: async () => complaints,
  async look(width = "", scheme = "") {
    await page.setViewportSize({ width: Number(width), height: 800 });
    await page.emulateMedia({
      colorScheme: scheme === "dark" ? "dark" : "light",
    });
  },
  /** Saves the whole page, light and dark. */
  async shoot(stem = "") {
    const isDark = await page.evaluate("matchMedia('(prefers-color-scheme: dark)').matches");
    const size = page.viewportSize() ?? { width: 0, height: 0 };
    const height = Number(await page.evaluate("document.documentElement.scrollHeight"));
    // What is fixed to the window's edge would otherwise be in the middle of the picture.
    await page.setViewportSize({ ...size, height });
    await shown(".answer[aria-disabled=true]").waitFor({ state: "detached" });
    const schemes = /** @type {const} */ (["light", "dark"]);
    for (const colorScheme of isDark ? schemes : schemes.toReversed()) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: `${stem}-${colorScheme}.png` });
    }
    await page.setViewportSize(size);
  },
  async audit() {
    if (!(await page.evaluate("'axe' in window"))) {
      await page.evaluate(readFileSync(require.resolve("axe-core/axe.min.js"), "utf8"));
    }
    return page.evaluate(`axe.run({ preload: false, resultTypes: ["violations"] }).then((found) =>
      found.violations.map((it) => [it.impact, it.id, it.nodes[0].html, it.nodes[0].failureSummary]))`);
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const [step, ...words] = JSON.parse(line);
  try {
    if (!steps[step]) throw new Error("There is no such step.");
    console.log(JSON.stringify({ ok: (await steps[step](...words)) ?? null }));
  } catch (error) {
    const text = await page.locator("body").innerText().catch(String);
    console.log(
      JSON.stringify({ error: `${error}\n${complaints.join("\n")}\n--- the page\n${text}` }),
    );
  }
}
await browser.close();
