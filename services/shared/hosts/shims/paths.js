// Where a tool's path really leads, for the shims that hold an agent to its profile.

import { lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";

/**
 * Where a path leads, whether or not its last parts exist yet. A broken link throws.
 * @param {string} path
 * @returns {string}
 */
export function real(path) {
  return lstatSync(path, { throwIfNoEntry: false }) ? realpathSync(path) : join(real(dirname(path)), basename(path));
}

/**
 * @param {string} path
 * @param {string} folder
 */
export function isIn(path, folder) {
  return `${path}/`.startsWith(join(folder, "/"));
}
