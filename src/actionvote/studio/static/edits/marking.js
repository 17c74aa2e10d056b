// Making and changing marks and actions.

import { counted, range } from "../core/format.js";
import { same, say, shownDraft, state, update, videoEntry } from "../core/store.js";
import { framesOf, pause, seek, timeOf } from "../player/player.js";
import { reveal } from "../timeline/view.js";
import { clearDraft, reshapeDraft } from "./draft.js";
import { announce, change, save } from "./saving.js";

/** Make the playhead's frame the draft's first (`"start"`) or last (`"end"`). */
export function setEdge(edge) {
  if (!state.video) return;
  const [start, end] = [timeOf(state.frame), timeOf(state.frame + 1)];
  const draft = shownDraft();
  if (edge === "start" ? start >= (draft?.end ?? Infinity) : end <= (draft?.start ?? 0)) {
    if (edge === "end" || state.event || draft.mark)
      return say("A range must end after it starts.", { error: true });
    clearDraft();
  }
  reshapeDraft(edge === "start" ? { start } : { start: shownDraft()?.start ?? 0, end });
  commitDraft();
}

/** As `setEdge`, but a saved mark is left as it is, and a new one begun. */
export function setNewEdge(edge) {
  if (state.draft?.mark) clearDraft();
  setEdge(edge);
}

export function markWholeVideo() {
  if (!state.video || state.event) return;
  if (state.draft?.end != null) clearDraft();
  reshapeDraft({ start: 0, end: state.video.duration });
}

export function removeBox() {
  reshapeDraft({ box: null });
  commitDraft();
}

export function selectMark(mark) {
  clearDraft();
  pause();
  update({ step: "mark", draft: draftOf(mark) });
  reveal(mark);
  seek(framesOf(mark)[0]);
}

function draftOf(mark) {
  const { video, start, end, box } = mark;
  return { video, start: start ?? 0, end: end ?? state.video.duration, box, mark };
}

// What each mark became when it was last changed: a second change may be made before the answer.
const successors = new WeakMap();
const latest = (mark) => (successors.has(mark) ? latest(successors.get(mark)) : mark);

/** Save the draft if it is of a mark that exists, under another `label` if one is given. */
export function commitDraft(label) {
  const draft = shownDraft();
  if (!draft?.mark) return;
  const shown = draftOf(draft.mark);
  const changes = Object.entries(draft).filter(
    ([name, value]) => name !== "mark" && !same(value, shown[name]),
  );
  let before;
  const body = () => {
    before = latest(draft.mark);
    return {
      before,
      after: { ...before, ...Object.fromEntries(changes), ...(label && { label }) },
    };
  };
  save("marks", body, (step) => {
    if (!step) return;
    announce(step, `Changed to ${step.after.label}, ${range(step.after)}`);
    successors.set(before, step.after);
    if (state.draft === draft) update({ draft: draftOf(step.after) });
  }).then((saved) => saved || state.draft !== draft || clearDraft());
}

/** Name the draft, which saves it. */
export async function nameDraft(label) {
  const draft = shownDraft();
  if (draft?.mark) return commitDraft(label);
  if (draft?.end == null) return say("First mark a range: drag on the timeline, or press I and O.");
  // Marking can go on at once. If the save fails, the range comes back.
  clearDraft({ saved: true });
  const tell = (step) => announce(step, `Marked ${step.after.label}, ${range(step.after)}`);
  if (!(await save("marks", () => ({ after: { ...draft, label } }), tell)) && !state.draft)
    update({ draft });
}

export function deleteMark(mark = shownDraft()?.mark) {
  if (!mark) return;
  if (state.draft?.mark) clearDraft();
  save(
    "marks",
    () => ({ before: latest(mark) }),
    (step) => announce(step, `Deleted ${mark.label}, ${range(mark)}`),
  );
}

/** Changes to many rows, after which a mark in hand may no longer be as it was. */
function changeMany(...request) {
  if (state.draft?.mark) clearDraft();
  change(...request);
}

export const renameAction = (old, name) =>
  changeMany("rename", { old, new: name }, () => `Renamed ${old} to ${name}`);

export const dropAction = (name) => change("drop", { name }, () => `Removed ${name}`);

export const labelBySubfolder = () =>
  change("subfolders", {}, (rows) => `Added ${counted(rows, "mark")}`);

export function setScored(scored) {
  const { found } = videoEntry(state.key);
  const also = found ? `, ${counted(found, "unreviewed event")} too` : "";
  changeMany("scored", { video: state.key, scored }, () =>
    scored ? `All unmarked time is now background${also}.` : "Unmarked time is open again.",
  );
}

export const followMoves = () => change("relink", {}, (rows) => `Moved ${counted(rows, "mark")}`);

export const bringBack = () =>
  changeMany("bring-back", {}, (rows) => `Brought back ${counted(rows, "change")}`);

export const letGo = () => save("let-go", () => ({}));
