// Step 4: download the events and the model.

import { request } from "../core/api.js";
import { button, emptyState, h, live } from "../core/dom.js";
import { counted } from "../core/format.js";
import { complain, say, state, total, videoEntry } from "../core/store.js";
import { hint, panel, section, towardsModel } from "./parts.js";
import { searchButtons } from "./teach.js";

const FORMATS = {
  csv: ["Spreadsheet (CSV)", "One row for each event. Opens in Excel."],
  vtt: ["Subtitles (WebVTT)", "Shows the actions in a video player."],
  boris: ["BORIS", "Rows to paste into an observation."],
  jsonl: ["JSON Lines", "One object for each event, for programs."],
  activitynet: ["ActivityNet", "For that benchmark’s scorer."],
  mot: ["MOT", "The actor’s box in every frame."],
};

const chosen = { format: "csv", videos: "all", unreviewed: "true" };

export function exportPanel() {
  const content = () =>
    state.summary.model || searched().length
      ? [events(), model()]
      : emptyState(
          "film",
          "Nothing to export yet",
          h("p", "The model, and the events that it finds, can be saved from here."),
        );
  return panel(
    "Export",
    [h("div.heading", h("h2", "Export")), live(["summary", "key"], content)],
    live(["summary", "job", "video"], nextStep),
  );
}

const searched = () => state.summary.videos.filter((video) => video.events != null);

function option(name, value, text, detail) {
  const onchange = () => (chosen[name] = value);
  return h(
    "label.option",
    h("input", { type: "radio", name, checked: chosen[name] === value, onchange }),
    h("span", text, detail && h("span.quiet", detail)),
  );
}

function events() {
  if (!searched().length)
    return section("Events", hint("There are none yet. Let the model search a video."));
  const outdated = searched().filter((video) => video.outdated).length;
  const canChoose = searched().length > 1 && videoEntry(state.key)?.events != null;
  if (!canChoose) chosen.videos = "all";
  return [
    outdated > 0 &&
      h("p.card.warned", `The events of ${counted(outdated, "video")} come from an earlier model.`),
    section(
      "Events as",
      Object.entries(FORMATS).map(([format, texts]) => option("format", format, ...texts)),
    ),
    section(
      "Which events",
      option(
        "unreviewed",
        "true",
        "All, with my corrections",
        total("open") && `${counted(total("open"), "event")} not reviewed yet`,
      ),
      option("unreviewed", "false", "Only those that I have confirmed"),
    ),
    canChoose &&
      section(
        "From",
        option("videos", "all", `All ${searched().length} searched videos`),
        option("videos", "one", "This video"),
      ),
  ];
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
  if (!state.summary.model && !searched().length) return towardsModel();
  const downloadEvents = () => {
    const { format, unreviewed, videos } = chosen;
    download("export/events", {
      format,
      unreviewed,
      ...(videos === "one" && { video: state.key }),
    });
  };
  return [
    button("Download the model", () => download("export/model"), {
      disabled: !state.summary.model,
    }),
    searched().length
      ? button("Download the events", downloadEvents, { kind: "primary" })
      : searchButtons().at(-1),
  ];
}

async function download(path, query) {
  try {
    say("Preparing the file…");
    const response = await request(path, query);
    const [, name] = response.headers.get("Content-Disposition").split('"');
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
    say(`Downloaded ${name}`);
  } catch (error) {
    complain(error);
  }
}
