// Sends changes to the folder, one at a time and in the order in which they were made.

import { post } from "../core/api.js";
import { counted } from "../core/format.js";
import { complain, say, state, update } from "../core/store.js";
import { sync } from "../core/sync.js";

let queue = Promise.resolve();

/**
 * `body` is called when the change's turn has come, and `then` with the server's answer.
 * Resolves to whether the change was saved.
 */
export function save(path, body, then) {
  update({ saving: state.saving + 1 });
  queue = queue.then(async () => {
    try {
      const answer = await post(path, body());
      await sync();
      await then?.(answer);
      return true;
    } catch (error) {
      complain(error);
      await sync();
      return false;
    } finally {
      update({ saving: state.saving - 1 });
    }
  });
  return queue;
}

/** Tell of a step on one mark, and of any others that had to make room for it. */
export function announce(step, text) {
  const others = step.rows > 1 ? `. ${counted(step.rows - 1, "other mark")} changed with it.` : "";
  say(text + others, { undo: step.number });
}

/** Save a change, and tell what `describe` makes of the number of its rows. */
export const change = (path, body, describe) =>
  save(
    path,
    () => body,
    (step) => (step ? say(describe(step.rows), { undo: step.number }) : say("Nothing to change.")),
  );

/** Change some of the folder's options. `changes` may be a function of those that there are. */
export const choose = (changes) =>
  save("options", () => {
    const { options } = state.summary;
    return { ...options, ...(changes instanceof Function ? changes(options) : changes) };
  });

addEventListener("beforeunload", (event) => state.saving && event.preventDefault());
