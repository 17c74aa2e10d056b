// Step 2: teach a model from the marks, and let it search the videos.

import { button, emptyState, h, icon, live } from "../core/dom.js";
import { BACKGROUND, counted, tag } from "../core/format.js";
import { state, update } from "../core/store.js";
import { goTo, search, searchAll, teach } from "../edits/steps.js";
import { hint, panel, section, workButton } from "./parts.js";

const ENOUGH = 3; // marks of an action, below which the user is asked for more

const marked = () => state.summary.actions.filter(({ marks }) => marks > 0);

export function teachPanel() {
  const options = searchOptions();
  return panel(
    "Teach",
    [
      h("div.heading", h("h2", "Teach the model")),
      live(["summary"], () => [
        marked().length ? examples() : nothingMarked(),
        state.summary.model && options,
      ]),
    ],
    live(["summary", "job", "video"], nextStep),
  );
}

const nothingMarked = () =>
  emptyState(
    "film",
    "Nothing to teach yet",
    h("p", "The model learns from the examples that you mark."),
  );

function examples() {
  const { background, model, table } = state.summary;
  const most = Math.max(ENOUGH, ...marked().map(({ marks }) => marks));
  const row = ({ name, marks }) =>
    h(
      "div.tally",
      { "--share": Math.min(marks / most, 1) },
      tag(name),
      h("span.meter"),
      h("span", String(marks)),
    );
  const few = marked().filter(({ marks }) => marks < ENOUGH).length;
  return [
    model &&
      (model.changes
        ? h(
            "p.card.status",
            icon("refresh"),
            `${counted(model.changes, "change")} since it was last taught.`,
          )
        : h("p.card.status.good", icon("check"), "The model knows all your marks.")),
    section(
      "Examples of each action",
      marked().map(row),
      background > 0 && row({ name: BACKGROUND, marks: background }),
    ),
    few > 0 &&
      hint(
        `Aim for ${ENOUGH} or more of each, from different people or days. You can add them later.`,
      ),
    table.absent > 0 &&
      h(
        "p.card.warned",
        `Not taught: ${counted(table.absent, "row")} of ${table.name} with no video in this folder.`,
      ),
  ];
}

function searchOptions() {
  const field = (name, text) => {
    const input = h("input", {
      type: "number",
      min: 0,
      step: 0.1,
      value: state.summary.rules[name],
    });
    input.addEventListener("change", () =>
      update({
        rules: { ...state.rules, [name]: input.value === "" ? null : Number(input.value) },
      }),
    );
    return h("label.line", h("span", text), input);
  };
  return h(
    "details",
    h("summary", "Search options"),
    field("min_duration", "Shortest event (seconds)"),
    field("min_gap", "Shortest pause between two (seconds)"),
  );
}

/** The ways to start a search, the likeliest last. */
export function searchButtons() {
  const { videos } = state.summary;
  return [
    videos.length > 1 &&
      workButton(`Find actions in all ${counted(videos.length, "video")}`, searchAll),
    workButton("Find actions in this video", () => search([state.key]), {
      kind: "primary",
      key: "F",
      disabled: !state.video,
    }),
  ];
}

function nextStep() {
  const { model } = state.summary;
  if (!marked().length)
    return button("Mark an example", () => goTo("mark"), { kind: "primary", key: "M" });
  if (model?.changes === 0) return searchButtons();
  return workButton(model ? "Teach again" : "Teach", teach, { kind: "primary", key: "T" });
}
