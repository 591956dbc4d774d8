// All that is wrong just now, for the Health view and its count.

import { latest } from "./store.js";
import { SERVICES } from "./types.js";

const SOURCES = /** @type {const} */ ([
  "settings",
  "providers",
  "speaker",
  "sessions",
  "albums",
  "phone",
]);

export const TROUBLE_FEEDS = [...SERVICES, ...SOURCES];

export function troubles() {
  return {
    down: SERVICES.filter((service) => latest(service)?.up === false),
    problems: [...new Set(SOURCES.flatMap((feed) => latest(feed)?.problems ?? []))],
  };
}
