// Keeps the state in step with the folder, which jobs and other programs change too.

import { get, post } from "./api.js";
import { complain, same, state, update } from "./store.js";

let revision = null;
let queue = Promise.resolve();

/** Ask what has changed. Calls take turns, so an old answer never follows a newer one. */
export function sync() {
  const turn = queue.then(pull);
  queue = turn.catch(complain);
  return queue;
}

async function pull() {
  const pulse = await get("pulse");
  const news = { job: pulse.job };
  if (pulse.revision !== revision) {
    const key = state.key;
    const [summary, found] = await Promise.all([get("summary"), key && get(`videos/${key}/annotations`)]);
    Object.assign(news, { summary }, key === state.key && found);
    revision = pulse.revision;
  }
  update(Object.fromEntries(Object.entries(news).filter(([name, value]) => !same(state[name], value))));
}

/** Load the chosen video's marks and events. */
export function loadAnnotations() {
  queue = queue.then(async () => {
    const key = state.key;
    const found = await get(`videos/${key}/annotations`);
    if (key === state.key) update(found);
  }).catch(complain);
  return queue;
}

/** Look for videos that were added or removed. */
export async function rescan() {
  await post("scan").catch(complain);
  revision = null;
  await sync();
}

/** Resolves once there is something to show. */
export function startSync() {
  return new Promise(async (ready) => {
    for (;;) {
      await sync();
      if (state.summary) ready();
      await new Promise((wake) => setTimeout(wake, state.job?.busy ? 400 : 1000));
    }
  });
}
