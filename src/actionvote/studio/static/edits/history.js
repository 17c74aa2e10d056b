// Undo and redo, which also show the place that they changed.

import { fileName } from "../core/format.js";
import { same, say, state, videoEntry } from "../core/store.js";
import { framesOf, seek } from "../player/player.js";
import { reveal } from "../timeline/view.js";
import { chooseVideo, clearDraft } from "./draft.js";
import { selectEvent } from "./reviewing.js";
import { save } from "./saving.js";

/** Take back the step with this `number`, or the last. */
export const undo = (number) => travel("undo", { number }, "Undone");

export const redo = () => travel("redo", {}, "Redone");

function travel(path, body, done) {
  save(
    path,
    () => body,
    async (step) => {
      if (!step) return say(`There is nothing to ${path}.`);
      if (state.draft?.mark) clearDraft();
      const mark = step.after ?? step.before;
      const video = videoEntry(mark?.video);
      const elsewhere = video && video.key !== state.key;
      say(`${done}: ${step.title}${elsewhere ? `, in ${fileName(video.name)}` : ""}`);
      if (video && (!elsewhere || (await chooseVideo(video.key)))) await show(mark);
    },
  );
}

function show(mark) {
  const returned = state.events.filter(({ start, end }) => same([start, end], mark.reviewed));
  const event = returned.find(({ box }) => same(box, mark.box)) ?? returned[0];
  if (event && state.step === "review") return selectEvent(event);
  if (state.event) clearDraft();
  if (!state.video) return;
  reveal(mark);
  seek(framesOf(mark)[0]);
}
