// Undo and redo, which also show the place that they changed.

import { say, state } from "../core/store.js";
import { chooseVideo, clearDraft } from "./marking.js";
import { selectEvent } from "./reviewing.js";
import { save } from "./saving.js";

export const undo = () => travel("undo", "Undone");

export const redo = () => travel("redo", "Redone");

function travel(path, done) {
  save(
    path,
    () => ({}),
    async (step) => {
      if (!step) return say(`There is nothing to ${path}.`);
      say(`${done}: ${step.title}`);
      if (state.draft?.mark) clearDraft();
      const { video, reviewed, box } = step.mark;
      if (!reviewed || state.step !== "review" || !(await chooseVideo(video))) return;
      const events = state.events.filter(
        ({ start, end }) => start === reviewed[0] && end === reviewed[1],
      );
      const event = events.find((other) => String(other.box) === String(box)) ?? events[0];
      if (event) await selectEvent(event);
    },
  );
}
