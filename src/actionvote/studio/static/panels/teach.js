// Step 2: teach a model from the marks, and let it search the videos.

import { button, emptyState, h, icon, live } from "../core/dom.js";
import { BACKGROUND, counted, tag } from "../core/format.js";
import { state } from "../core/store.js";
import { goTo, search, searchAll, teach } from "../edits/steps.js";
import { options } from "./options.js";
import { hint, panel, workButton } from "./parts.js";

const ENOUGH = 3; // marks of an action, below which the user is asked for more

const marked = () => state.summary.actions.filter(({ marks }) => marks > 0);

export function teachPanel() {
  return panel(
    "Teach",
    [
      h("div.heading", h("h2", "Teach the model")),
      live(["summary"], () => (marked().length ? examples() : nothingMarked())),
      options(),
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
  const rows = [...marked(), ...(background ? [{ name: BACKGROUND, marks: background }] : [])];
  return [
    model &&
      (model.changes
        ? h(
            "p.card.status",
            icon("refresh"),
            `${counted(model.changes, "change")} since it was last taught.`,
          )
        : h("p.card.status.good", icon("check"), "The model knows all your marks.")),
    h(
      "section",
      h("div.tally", h("h3", "Action"), h("h3", "Marks"), model && h("h3", "Right, held out")),
      rows.map(({ name, marks }) =>
        h("div.tally", tag(name), h("span", String(marks)), heldOut(name)),
      ),
      hint(advice()),
    ),
    table.absent > 0 &&
      h(
        "p.card.warned",
        `Not taught: ${counted(table.absent, "row")} of ${table.name} with no video in this folder.`,
      ),
  ];
}

/** How the model did on an action's marks, each time without having been taught them. */
function heldOut(action) {
  const figures = state.summary.model?.heldOut.find(({ name }) => name === action);
  if (!figures) return null;
  const { tried, right, false: wrong, mistaken_for: rival } = figures;
  if (!tried) return h("span.quiet", "Cannot tell");
  const title = `${counted(wrong, "false alarm")}${rival ? `. Mistaken for ${rival}` : ""}`;
  return h(
    "span.score",
    { "--share": right / tried, title },
    h("span.meter"),
    `${right} of ${tried}`,
  );
}

function advice() {
  const { model } = state.summary;
  if (marked().some(({ marks }) => marks < ENOUGH))
    return `Aim for ${ENOUGH} or more of each, from different people or days. You can add them later.`;
  return model?.neediest && `More examples of ${model.neediest} would help most.`;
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
  const { model, videos } = state.summary;
  const outdated = videos.filter((video) => video.outdated).length;
  if (!marked().length)
    return button("Mark an example", () => goTo("mark"), { kind: "primary", key: "M" });
  if (model?.changes === 0)
    return [
      outdated > 0 && hint(`Search ${counted(outdated, "video")} again to apply your options.`),
      searchButtons(),
    ];
  return workButton(model ? "Teach again" : "Teach", teach, { kind: "primary", key: "T" });
}
