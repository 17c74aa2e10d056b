// Keeps the state in step with the folder, which jobs and other programs change too.

import { get, post } from "./api.js";
import { complain, same, state, update, watch } from "./store.js";

let revision = null;
let queue = Promise.resolve();

// A button that is rebuilt between press and release gets no click, so news waits for the release.
let released = null;
addEventListener("pointerdown", () => {
  released = new Promise((resolve) => {
    addEventListener("pointerup", () => setTimeout(resolve), { once: true });
    setTimeout(resolve, 1000);
  });
});

/** Ask what has changed. Calls take turns, so an old answer never follows a newer one. */
export function sync() {
  const turn = queue.then(pull);
  queue = turn.catch(complain);
  return queue;
}

async function pull() {
  const pulse = await get("pulse");
  const { key } = state;
  const [summary, found] =
    pulse.revision === revision
      ? []
      : await Promise.all([get("summary"), key && get(`videos/${key}/annotations`)]);
  revision = pulse.revision;
  await released;
  const news = { job: pulse.job, ...(summary && { summary }), ...(key === state.key && found) };
  update(
    Object.fromEntries(Object.entries(news).filter(([name, value]) => !same(state[name], value))),
  );
}

/** Load the chosen video's marks and events. */
export function loadAnnotations() {
  queue = queue
    .then(async () => {
      const key = state.key;
      const found = await get(`videos/${key}/annotations`);
      if (key === state.key) update(found);
    })
    .catch(complain);
  return queue;
}

/** Look for videos that were added or removed. */
export async function rescan() {
  await post("scan").catch(complain);
  queue = queue.then(() => (revision = null));
  await sync();
}

async function poll() {
  await sync();
  setTimeout(poll, state.job?.busy ? 400 : 1000);
}

/** Resolves once there is something to show. */
export function startSync() {
  poll();
  return new Promise((ready) => watch(["summary"], () => state.summary && ready()));
}
