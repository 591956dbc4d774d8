// Submits what the launcher sends as the user's own prompts.

/**
 * @typedef {object} Engine
 * @property {{ spawn(request: { argv: string[] }): AsyncIterable<{ stream: string, text: string }> }} process
 * @property {{ submit(prompt: { text: string, asUser: true, wait: boolean }): Promise<unknown> }} prompt
 */
/** @typedef {($: Engine, event: unknown, next: (event: unknown) => Promise<unknown>) => Promise<unknown>} Hook */

/** The command that prints each message as a line of JSON. The launcher fills it in. */
const RELAY = ["vox"];

/** @param {Engine} $ */
async function relay($) {
  let unfinished = "";
  for await (const { stream, text } of $.process.spawn({ argv: RELAY })) {
    if (stream !== "stdout") continue;
    const lines = (unfinished + text).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) void $.prompt.submit({ text: JSON.parse(line).text, asUser: true, wait: false });
  }
}

/** @param {(event: "session.start", hook: Hook) => unknown} on */
export function register(on) {
  on("session.start", async ($, event, next) => {
    const started = await next(event);
    void relay($);
    return started;
  });
}
