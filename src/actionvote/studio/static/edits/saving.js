// Sends changes to the label table, one at a time and in the order in which they were made.

import { post } from "../core/api.js";
import { complain, state, update } from "../core/store.js";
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

addEventListener("beforeunload", (event) => state.saving && event.preventDefault());
