// Asking things of the gateway.

import { addressOf, isConnected } from "./secret.js";

const unreachable = () =>
  new Error("The panel cannot be reached. Is `vox panel` still running?", { cause: "UNREACHABLE" });

/**
 * @param {string} path
 * @param {object} body
 * @param {AbortSignal?} [signal]
 */
export async function post(path, body, signal = null) {
  // While the panel is away its port may be anyone's.
  if (!isConnected()) throw unreachable();
  const headers = { "content-type": "application/json" };
  const sent = fetch(addressOf(path), {
    method: "POST",
    headers,
    body: JSON.stringify(body),
    signal,
  });
  const response = await sent.catch(() => null);
  if (!response?.ok) throw unreachable();
  return response;
}

/**
 * Gives the result, or throws the sentence that says what went wrong, with its reason as the cause.
 * @param {string} action
 * @param {object} [fields]
 * @returns {Promise<any>}
 */
export async function ask(action, fields = {}) {
  const outcome = await (await post("do", { do: action, ...fields })).json();
  if (outcome.error) throw new Error(outcome.error, { cause: outcome.reason });
  return outcome.ok;
}

/** @type {(error: unknown, reason: string) => boolean} */
export const isFor = (error, reason) => error instanceof Error && error.cause === reason;

/**
 * Passes on each line of JSON, until the response ends.
 * @param {Response} response
 * @param {(line: any) => void} take
 */
export async function readLines(response, take) {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let next = await reader?.read(); next && !next.done; next = await reader?.read()) {
    const lines = (rest + next.value).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) take(JSON.parse(line));
  }
}
