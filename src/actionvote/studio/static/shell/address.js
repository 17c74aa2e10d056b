// Keeps the step and the video in the address, so that reloading the page comes back to them.

import { state, update, videoEntry, watch } from "../core/store.js";
import { chooseVideo } from "../edits/marking.js";
import { STEPS } from "../edits/steps.js";

export function restorePlace() {
  const [step, key] = location.hash.slice(1).split("/");
  if (Object.hasOwn(STEPS, step)) update({ step });
  if (videoEntry(key)) chooseVideo(key);
  watch(["summary"], () => {
    const [first] = state.summary.videos;
    if (first && !videoEntry(state.key)) chooseVideo(first.key);
  });
  watch(["step", "key"], () => history.replaceState(null, "", `#${state.step}/${state.key ?? ""}`));
}
