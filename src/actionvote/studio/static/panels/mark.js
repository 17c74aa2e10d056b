// Step 1: say when, who and what.

import { button, h, iconButton, live } from "../core/dom.js";
import { counted, range, tag } from "../core/format.js";
import { same, shownDraft, state, total } from "../core/store.js";
import {
  clearDraft,
  deleteMark,
  labelBySubfolder,
  markWholeVideo,
  removeBox,
  selectMark,
} from "../edits/marking.js";
import { teach } from "../edits/steps.js";
import { playRange } from "../player/player.js";
import { actionList, newActionField } from "./actions.js";
import { edges, hint, panel, section, workButton } from "./parts.js";

const MOST_LISTED = 100;

export function markPanel() {
  return panel(
    "Mark",
    [
      live(["draft"], heading),
      live(["summary"], subfolderOffer),
      section(
        "When",
        live(["draft", "video"], whenPrompt),
        edges(),
        live(["draft", "video"], rangeTools),
      ),
      section("Who", live(["draft", "actors"], actor)),
      section("What", live(["draft", "summary"], whatPrompt), actionList(), newActionField()),
      live(["marks", "view", "draft", "video"], markList),
    ],
    live(["summary", "job"], nextStep),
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

function subfolderOffer() {
  const folders = new Set(
    state.summary.videos
      .filter(({ name }) => name.includes("/"))
      .map(({ name }) => name.split("/")[0]),
  );
  if (total("marks") || folders.size < 2 || state.summary.table.problems.length) return null;
  return h(
    "div.card",
    hint("Is each subfolder one action? Then nothing needs marking."),
    button("Label by subfolder", labelBySubfolder),
  );
}

function whenPrompt() {
  const draft = shownDraft();
  const text =
    draft?.start != null && draft.end == null
      ? "Now go to its last frame, and end it."
      : "Drag on the timeline, or set both ends.";
  return h(state.video && draft?.end == null ? "p.prompt" : "p.hint", text);
}

function rangeTools() {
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
    hint("A short clip?"),
    button("Whole video", markWholeVideo, { kind: "bare", key: "W", disabled: !state.video }),
  );
}

function actor() {
  if (state.draft?.box) {
    return h(
      "div.line",
      hint("The actor in the box."),
      button("Remove box", removeBox, { kind: "bare" }),
    );
  }
  return hint(
    state.actors.length
      ? "Everything that moves. To pick one actor, click a dashed box or draw your own."
      : "Everything that moves. To pick one actor, draw a box on the picture.",
  );
}

function whatPrompt() {
  const { draft, summary } = state;
  if (draft?.mark) return hint("Changes are saved at once.");
  const text = summary.actions.length
    ? "Choose the action to save the mark."
    : "Name the action to save the mark.";
  return h(draft?.end == null ? "p.hint" : "p.prompt", text);
}

function markList() {
  const { marks, view, draft, video } = state;
  if (!marks.length || !video) return null;
  // Of very many, list those from the timeline's left edge on.
  const listed = marks
    .filter((mark) => marks.length <= MOST_LISTED || (mark.end ?? Infinity) > view.start)
    .sort((one, other) => one.start - other.start)
    .slice(0, MOST_LISTED);
  return section(
    `${counted(marks.length, "mark")} in this video`,
    h(
      "div.items",
      listed.map((mark) =>
        h(
          "div.row",
          h(
            "button.item",
            { onclick: () => selectMark(mark), "aria-current": same(mark, draft?.mark) },
            tag(mark.label),
            h("span.quiet", range(mark)),
          ),
          iconButton("close", `Delete ${mark.label}, ${range(mark)}`, () => deleteMark(mark)),
        ),
      ),
    ),
  );
}

function nextStep() {
  const { actions, model } = state.summary;
  const ready = actions.some(({ marks }) => marks > 0);
  return [
    !model && hint("Mark a few of each action, then teach."),
    workButton(model ? "Teach again" : "Teach", teach, {
      kind: "primary",
      key: "T",
      disabled: !ready,
    }),
  ];
}
