// The link's secret. Whoever has taken the port gets what a browser sends or stores by itself, so
// it leaves the address bar, and is stored only for the moment of a reload.

import { latest } from "./store.js";

const PATIENCE_MS = 16_000;

let secret = location.pathname.split("/")[1] || (sessionStorage.getItem("secret") ?? "");
const kept = { ...sessionStorage };
sessionStorage.clear();
history.replaceState(null, "", `/${location.hash}`);
const readers = new Map([["secret", () => secret]]);
// In one listener, as the page has lost its connection by the time of a second.
addEventListener("pagehide", () => {
  if (isConnected()) for (const [name, read] of readers) sessionStorage.setItem(name, read());
});
addEventListener("pageshow", () => sessionStorage.clear());

/** It outlasts the secret, and is asked for only of the server that has just sent this page. */
const key = fetch(addressOf("key")).then(
  (response) => (response.ok ? response.text() : ""),
  () => "",
);

/**
 * Keeps unsent words over a reload in the same way. Gives those that were kept over the last one.
 * @param {string} name
 * @param {() => string} read
 * @returns {string}
 */
export function keepOverReload(name, read) {
  readers.set(name, read);
  return kept[name] ?? "";
}

/** @param {string} path */
export function addressOf(path) {
  return `/${secret || "none"}/${path}`;
}

export function isConnected() {
  return latest("connection") === "up" || latest("connection") === "outdated";
}

/** Each end proves that it has the key without telling it. The answer gives this run's secret. */
export async function greet() {
  if (!(await key)) return "refused";
  const nonce = crypto.randomUUID();
  try {
    const address = `/hello/${nonce}/${await sign(`page ${nonce}`)}`;
    const response = await fetch(address, { signal: AbortSignal.timeout(PATIENCE_MS) });
    const [run, proof] = (await response.text()).split(" ");
    if (proof !== (await sign(`panel ${nonce} ${run}`))) return "refused";
    secret = await sign(`link ${run}`);
    return "up";
  } catch {
    return "lost";
  }
}

/** @param {string} words */
async function sign(words) {
  const [utf8, kind] = [new TextEncoder(), { name: "HMAC", hash: "SHA-256" }];
  const signer = await crypto.subtle.importKey("raw", utf8.encode(await key), kind, false, [
    "sign",
  ]);
  const bytes = new Uint8Array(await crypto.subtle.sign(kind, signer, utf8.encode(words)));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
