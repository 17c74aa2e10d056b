// Keeps the user's place, so that reloading the page comes back to it.

import { isEvent, state, update, videoEntry, watch } from "../core/store.js";
import { chooseVideo } from "../edits/draft.js";
import { selectEvent } from "../edits/reviewing.js";
import { STEPS } from "../edits/steps.js";
import { seek } from "../player/player.js";

// The step and the video are in the address. The rest changes too often for that.
const KEPT = ["view", "speed", "queue", "exporting", "showBoxes", "showPoints"];

export function restorePlace() {
  const [step, key] = location.hash.slice(1).split("/");
  if (Object.hasOwn(STEPS, step)) update({ step });
  if (videoEntry(key)) chooseVideo(key).then((shown) => shown && restoreDetails());
  watch(["summary"], () => {
    const [first] = state.summary.videos;
    if (first && !videoEntry(state.key)) chooseVideo(first.key);
  });
  watch(["step", "key"], () => history.replaceState(null, "", `#${state.step}/${state.key ?? ""}`));
  addEventListener("pagehide", () => {
    const details = ["key", "frame", "event", ...KEPT].map((name) => [name, state[name]]);
    sessionStorage.place = JSON.stringify(Object.fromEntries(details));
  });
}

function restoreDetails() {
  const { key, frame, event, ...kept } = JSON.parse(sessionStorage.place ?? "{}");
  if (key !== state.key) return;
  update(kept);
  seek(frame);
  const waiting = state.events.find((other) => isEvent(event, other));
  if (waiting) selectEvent(waiting);
}
