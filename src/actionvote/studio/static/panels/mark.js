// Step 1: say when, who and what.

import { button, checkbox, h, icon, iconButton, live } from "../core/dom.js";
import { counted, isBackground, range, tag } from "../core/format.js";
import { faultOf, same, shownDraft, state, update, videoEntry, watch } from "../core/store.js";
import { clearDraft } from "../edits/draft.js";
import {
  deleteMark,
  labelBySubfolder,
  markWholeVideo,
  removeBox,
  selectMark,
  setScored,
} from "../edits/marking.js";
import { findMore, teach } from "../edits/steps.js";
import { playRange } from "../player/player.js";
import { actionChips, actionNames, newActionField } from "./actions.js";
import { edges, hint, panel, workButton } from "./parts.js";

const MOST_LISTED = 100;

export function markPanel() {
  const choices = [actionChips({ background: true }), newActionField()];
  watch(["naming"], () => choices.forEach((part) => (part.hidden = state.naming)));
  return panel(
    "Mark",
    [
      live(["draft"], heading),
      h(
        "section",
        live(["draft", "faults"], fault),
        edges(),
        live(["draft", "video"], when),
        live(["draft", "actors"], who),
      ),
      h(
        "section",
        live(["draft", "summary", "naming"], what),
        choices,
        live(["summary", "naming"], () => state.naming && actionNames()),
      ),
      live(["summary"], subfolderOffer),
    ],
    live(["summary", "job", "draft"], nextStep),
    markList(),
  );
}

function heading() {
  if (!state.draft?.mark) return h("div.heading", h("h2", "Mark an example"));
  return h(
    "div.heading",
    h("h2", "Edit mark"),
    button("Delete", () => deleteMark(), { kind: "bare.danger" }),
    button("Done", clearDraft, { key: "Esc" }),
  );
}

function fault() {
  const text = faultOf(state.marks.find((mark) => same(mark, state.draft?.mark)));
  return text && h("p.card.warned", `${text}. Mend or delete it before teaching.`);
}

function subfolderOffer() {
  const { videos, table } = state.summary;
  const nested = videos.filter(({ name }) => name.includes("/"));
  const folders = new Set(nested.map(({ name }) => name.split("/")[0]));
  const unmarked = nested.filter(({ marks, scored }) => !marks && !scored).length;
  if (!unmarked || folders.size < 2 || table.problems.length) return null;
  return h(
    "div.line",
    hint("One folder per action?"),
    button("Label by subfolder", labelBySubfolder, {
      kind: "bare",
      title: `Mark the ${counted(unmarked, "video")} without marks as a whole`,
    }),
  );
}

function when() {
  const draft = shownDraft();
  if (draft?.end != null) {
    return h(
      "div.line",
      hint(`${(draft.end - draft.start).toFixed(2)} seconds`),
      button("Play it", () => playRange(draft), { kind: "bare", key: "R" }),
    );
  }
  return h(
    "div.line",
    h("p.prompt", draft?.start == null ? "Or drag on the timeline." : "Now go to its last frame."),
    button("Whole video", markWholeVideo, { kind: "bare", key: "W", disabled: !state.video }),
  );
}

function who() {
  if (state.draft?.box) {
    return h(
      "div.line",
      hint("The actor in the box."),
      button("Remove box", removeBox, { kind: "bare" }),
    );
  }
  const how = state.actors.length ? "click a dashed box, or draw one" : "draw a box round them";
  return h("div.line.spaced", hint(`For one actor, ${how}.`));
}

function what() {
  const { draft, summary, naming } = state;
  const ready = draft?.end != null && !draft.mark;
  const text = ready
    ? `${summary.actions.length ? "Choose" : "Name"} the action to save it`
    : "Actions";
  return h(
    "div.line.spaced",
    h(ready ? "p.prompt" : "h3", text),
    summary.actions.length > 0 &&
      button(naming ? "Done" : "Rename", () => update({ naming: !naming }), { kind: "bare" }),
  );
}

/** It scrolls by itself, and so stays in view however many actions there are. */
function markList() {
  const head = () => {
    const video = videoEntry(state.key);
    return (
      state.video &&
      video && [
        h("h3", `${counted(video.marks, "mark")} in this video`),
        checkbox("This video is fully scored", video.scored, setScored, {
          title: "Every action in it is marked, so all its other time is background",
        }),
      ]
    );
  };
  const rows = h("div.items", live(["marks", "faults", "view", "draft", "video"], markRows));
  watch(["draft"], () =>
    rows.querySelector("[aria-current=true]")?.scrollIntoView({ block: "nearest" }),
  );
  return h("section.marks", live(["summary", "video", "saving"], head), rows);
}

function markRows() {
  const { marks, view, draft, video } = state;
  if (!video) return null;
  // Of very many, list those from the timeline's left edge on.
  return marks
    .filter((mark) => !mark.filler || faultOf(mark))
    .filter((mark) => marks.length <= MOST_LISTED || (mark.end ?? Infinity) > view.start)
    .sort((one, other) => one.start - other.start)
    .slice(0, MOST_LISTED)
    .map((mark) =>
      h(
        "div.row",
        h(
          faultOf(mark) ? "button.item.faulty" : "button.item",
          {
            onclick: () => selectMark(mark),
            title: faultOf(mark),
            "aria-current": same(mark, draft?.mark),
          },
          tag(mark.label),
          faultOf(mark) && icon("warning"),
          h("span.quiet", range(mark)),
        ),
        iconButton("close", `Delete ${mark.label}, ${range(mark)}`, () => deleteMark(mark)),
      ),
    );
}

function nextStep() {
  const { actions, model } = state.summary;
  const mark = state.draft?.mark;
  const ready = actions.some(({ marks }) => marks > 0);
  return h(
    "div.buttons",
    mark && !isBackground(mark.label) && workButton("Find more like this", findMore, { key: "S" }),
    workButton(model ? "Teach again" : "Teach", teach, {
      kind: "primary",
      key: "T",
      title: !ready && "Mark a few of each action first",
      disabled: !ready,
    }),
  );
}
