// Step 4: download what is on the timelines, and the model.

import { request } from "../core/api.js";
import { button, emptyState, h, live } from "../core/dom.js";
import { counted } from "../core/format.js";
import { complain, say, state, total, update } from "../core/store.js";
import { cutClips } from "../edits/steps.js";
import { hint, panel, section, towardsModel, workButton } from "./parts.js";

const FORMATS = {
  csv: ["Spreadsheet (CSV)", "One row for each event. Opens in Excel."],
  summary: [
    "Summary table",
    "How often, how long and how soon each action happened in each video.",
  ],
  frames: ["Frame table", "One row for each frame, and a column of 0 and 1 for each action."],
  clips: ["Video clips", "Each event with a second either side, in a folder for each action."],
  vtt: ["Subtitles (WebVTT)", "Shows the actions in a video player."],
  boris: ["BORIS", "Rows to paste into an observation."],
  jsonl: ["JSON Lines", "One object for each event, for programs."],
  activitynet: ["ActivityNet", "For that benchmark’s scorer."],
  mot: ["MOT", "The actor’s box in every frame."],
};

export function exportPanel() {
  const content = () =>
    exportable().length
      ? [events(), model()]
      : emptyState(
          "film",
          "Nothing to export yet",
          h("p", "Your marks, the model and the events that it finds can be saved from here."),
        );
  return panel(
    "Export",
    [h("div.heading", h("h2", "Export")), live(["summary", "key", "exporting"], content)],
    live(["summary", "job", "video", "exporting"], nextStep),
  );
}

const exportable = () =>
  state.summary.videos.filter(({ search, marks, scored }) => search || marks || scored);

const canChoose = () =>
  exportable().length > 1 && exportable().some(({ key }) => key === state.key);

function option(name, value, text) {
  const onchange = () => update({ exporting: { ...state.exporting, [name]: value } });
  const checked = state.exporting[name] === value;
  return h("label.option", h("input", { type: "radio", name, checked, onchange }), h("span", text));
}

function events() {
  const waiting = total("found");
  return [
    gaps(),
    section(
      "Events as",
      h(
        "div.formats",
        Object.entries(FORMATS).map(([name, [text]]) => option("format", name, text)),
      ),
      hint(FORMATS[state.exporting.format][1]),
    ),
    section(
      "Which events",
      option(
        "unreviewed",
        "true",
        waiting ? `My marks, and ${counted(waiting, "event")} not reviewed yet` : "All",
      ),
      option("unreviewed", "false", "Only those that I have marked or confirmed"),
    ),
    canChoose() &&
      section(
        "From",
        option("videos", "all", `All ${exportable().length} marked or searched videos`),
        option("videos", "one", "This video"),
      ),
  ];
}

/** What would make a count in the export misleading. */
function gaps() {
  const count = (test) => exportable().filter(test).length;
  const [outdated, unsearched] = [
    count(({ outdated }) => outdated),
    count(({ search, scored }) => !search && !scored),
  ];
  const { absent } = state.summary.table;
  const lines = [
    outdated && `${counted(outdated, "video")}: searched with an earlier model or other options.`,
    unsearched && `${counted(unsearched, "video")}: not searched, so only your marks are there.`,
    absent && `${counted(absent, "mark")}: left out, as their videos are not in this folder.`,
  ].filter(Boolean);
  return (
    lines.length > 0 &&
    h(
      "div.card.warned",
      lines.map((line) => h("p", line)),
    )
  );
}

function model() {
  const { model } = state.summary;
  if (!model) return section("Model", hint("There is none yet."));
  return section(
    "Model",
    hint(
      model.changes
        ? `It lacks your last ${counted(model.changes, "change")}. Teach again to include them.`
        : "One file, for actionvote detect or Python on any computer.",
    ),
  );
}

function nextStep() {
  if (!state.summary.model && !exportable().length) return towardsModel();
  const { format, unreviewed, videos } = state.exporting;
  const which = { unreviewed, ...(videos === "one" && canChoose() && { video: state.key }) };
  return [
    button("Download the model", () => download("export/model"), {
      disabled: !state.summary.model,
    }),
    format === "clips"
      ? workButton("Download the clips", () => cutClips(which), { kind: "primary" })
      : button("Download the events", () => download("export/events", { format, ...which }), {
          kind: "primary",
        }),
  ];
}

async function download(path, query) {
  try {
    say("Preparing the file…", { lasting: true });
    const response = await request(path, query);
    const [, name] = response.headers.get("Content-Disposition").split('"');
    const leftOut = JSON.parse(response.headers.get("Left-Out") ?? "[]");
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
    if (leftOut.length)
      say([`Downloaded ${name}, without:`, ...leftOut].join("\n"), { error: true });
    else say(`Downloaded ${name}`);
  } catch (error) {
    complain(error);
  }
}
