// Gives the commands their bare names, and runs those that need no thought with no model turn.
// It also submits what the user sends through Vox as their own prompt.

/** @import { Engine, On } from "./claude-code.d.ts" */

const VOX = "vox";

/** /model, /voice and /recap are Claude Code's own, so ours keep their `vox:`. */
const BARE = ["vox", "mute", "unmute", "vibe", "provider", "music", "podcast", "audiobook"];
const OURS = /^(vox:)?(vox|mute|unmute|vibe|provider|model|voice|music|podcast|audiobook)$/;

const REFUSAL_MS = 300;
const AFTER_ESCAPE = "Claude Code dropped it, as it does after Escape until you type a prompt there.";

/** The bare names that nobody else had taken. */
const claimed = new Set();

/** Under `-p` nobody replies, and a child would hold up the exit. */
let isInteractive = false;
let isRelaying = false;
/** The user's own latest turn. */
let turnId = "";

/** @param {Engine} $ */
async function claimNames($) {
  const commands = new Map((await $.command.list()).map((command) => [command.name, command]));
  for (const name of BARE) {
    const full = commands.get(`vox:${name}`);
    const holder = commands.get(name);
    if (!full || (holder && holder.plugin !== "vox")) continue;
    try {
      await $.command.register({ name, description: full.description });
      claimed.add(name);
    } catch {
      // The host keeps this name for a command that it does not list.
    }
  }
}

/**
 * The line to show, or nothing if the command is for the model.
 * @param {Engine} $
 * @param {string} name
 * @param {string} words
 */
async function answer($, name, words) {
  const ran = await $.process.run([VOX, "slash", "--session", await $.session.id(), name, words]);
  return ran.stdout.trim();
}

/**
 * @param {Engine} $
 * @param {string[]} confirm The command that tells Vox what became of it.
 * @param {string} text
 */
async function submit($, confirm, text) {
  // A refusal comes at once. A prompt that is taken settles only when the agent reads it.
  const settled = $.prompt
    .submit({ text, asUser: true, wait: false })
    .then((result) => (result?.drop ? AFTER_ESCAPE : ""), String);
  const unrefused = new Promise((resolve) => $.clock.after(REFUSAL_MS, () => resolve("")));
  await $.process.run([...confirm, await Promise.race([settled, unrefused])]);
}

/**
 * Takes the user's prompts for as long as the session lasts. Where Vox is off, the command ends at once.
 * @param {Engine} $
 */
async function relay($) {
  if (!isInteractive || isRelaying) return;
  isRelaying = true;
  let unfinished = "";
  try {
    const session = await $.session.id();
    for await (const { stream, text } of $.process.spawn({ argv: [VOX, "hook", "--relay", session] })) {
      if (stream !== "stdout") continue;
      const lines = (unfinished + text).split("\n");
      unfinished = lines.pop() ?? "";
      for (const line of lines) {
        const { prompt, id } = JSON.parse(line);
        if (!prompt) $.turn.abort({ turnId }).catch(() => {});
        else submit($, [VOX, "hook", "--confirm", session, id], prompt).catch(() => {});
      }
    }
  } catch {
    // Nothing that goes wrong with Vox may stop the agent.
  }
  isRelaying = false;
}

/** @param {On} on */
export function register(on) {
  on("session.start", async ($, event, next) => {
    const started = await next(event);
    isInteractive = event.isInteractive;
    await claimNames($);
    void relay($);
    return started;
  });

  on("turn.start", async ($, event, next) => {
    if (!event.agentId) turnId = event.turnId;
    // Vox may have been turned on since the session began.
    void relay($);
    return next(event);
  });

  on("command.run", async ($, event, next) => {
    const [, prefix, name] = OURS.exec(event.command) ?? [];
    if (!name || !(prefix || claimed.has(name))) return next(event);
    const text = await answer($, name, event.args);
    if (text) return { text };
    if (prefix) return next(event);
    // One command cannot run another from within its own hook.
    $.clock.after(0, () => $.command.run({ command: `vox:${name}`, args: event.args }));
    return {};
  });
}
