// Step 3: accept, relabel, trim or reject what the model found.

import { address } from "../core/api.js";
import { button, emptyState, h, iconButton, live } from "../core/dom.js";
import { certainty, clock, counted, fileName, percent, range, tag } from "../core/format.js";
import { isEvent, isSearched, queued, state, total, videoEntry, watch } from "../core/store.js";
import { isTrimmed } from "../edits/draft.js";
import {
  accept,
  chooseQueue,
  moveInQueue,
  reject,
  selectEvent,
  visit,
} from "../edits/reviewing.js";
import { dismissMatches, goTo, teach } from "../edits/steps.js";
import { actionChips, newActionField } from "./actions.js";
import { edges, hint, panel, section, towardsModel, workButton } from "./parts.js";
import { searchButtons } from "./teach.js";

const QUEUES = {
  found: { name: "Found", order: "Least certain first" },
  refused: { name: "Refused", order: "Likeliest first. Exported only if you accept them." },
  similar: { name: "Similar", order: "Most alike first. Exported only if you accept them." },
};

const nameOf = (key) => fileName(videoEntry(key)?.name ?? "");

export function reviewPanel() {
  const current = h(
    "div.stack",
    live(["event", "draft"], verdict),
    section("Another action?", actionChips({ background: false }), newActionField()),
    section("Too long or too short?", edges()),
    live(["evidence", "visiting"], evidence),
  );
  watch(["event"], () => (current.hidden = !state.event));
  return panel(
    "Review",
    [
      live(["summary", "event", "queue"], heading),
      current,
      live(["summary", "event", "queue"], queue),
    ],
    live(["summary", "job", "video", "event", "queue"], nextStep),
  );
}

function heading() {
  const [done, open] = [total("verdicts"), total("found")];
  const title = h(
    "div.heading",
    h("h2", "Review"),
    done + open > 0 &&
      h("span.quiet", `${done.toLocaleString("en")} of ${(done + open).toLocaleString("en")} done`),
    state.event &&
      queued().length > 1 &&
      button("Skip", () => moveInQueue(1), { kind: "bare", key: "N" }),
  );
  const kinds = Object.keys(QUEUES).filter(
    (kind) => total(kind) || kind === state.queue || (kind === "found" && isSearched()),
  );
  const tab = (kind) =>
    button(
      [QUEUES[kind].name, h("span.badge", total(kind).toLocaleString("en"))],
      () => chooseQueue(kind),
      {
        kind: "switch",
        "aria-pressed": kind === state.queue,
      },
    );
  return [
    title,
    kinds.some((kind) => kind !== "found") &&
      h(
        "div.tabs",
        kinds.map(tab),
        state.queue === "similar" &&
          iconButton("close", "Dismiss the similar moments", dismissMatches),
      ),
    !state.event && !queued().length && nothingToReview(done),
  ];
}

function nothingToReview(done) {
  const { model } = state.summary;
  const empty = (symbol, title, text) => emptyState(symbol, title, h("p", text));
  if (done && (isSearched() || state.queue !== "found")) {
    const next =
      model?.changes === 0
        ? "Search more videos, or export what you have."
        : "Teach, and the model learns from your verdicts.";
    return empty("check", "All reviewed", next);
  }
  if (!model)
    return empty("film", "No model yet", "Once it is taught, what it finds appears here.");
  if (!isSearched())
    return empty("film", "Nothing to review yet", "Let the model search a video first.");
  const advice = total("refused")
    ? "The model refused some movement. Accept what is an action, and teach again."
    : "Try another video, or mark more examples that look like this one.";
  return empty("film", "Nothing new was found", advice);
}

function verdict() {
  const { event, draft } = state;
  if (!event) return null;
  const notes = {
    found: `${percent(event.confidence)} confident`,
    refused: `Refused at ${percent(event.confidence)}`,
    similar: "Looks like your mark",
  };
  return h(
    "div.card.verdict",
    h("div.line", h("h3.label", tag(event.label)), h("span.quiet", notes[event.kind])),
    h("p.quiet.name", `${range(draft)} · ${nameOf(event.video)}`),
    h(
      "div.pair",
      button(isTrimmed() ? "Save trim" : "Accept", accept, { kind: "primary", key: "A" }),
      button("Reject", reject, { key: "X", title: "Teach it as background" }),
    ),
    hint("Reject only if it is none of your actions."),
  );
}

function evidence() {
  if (!state.evidence?.length) return null;
  return section(
    "Why: it looks like these taught clips",
    h(
      "div.clips",
      state.evidence.map((clip) =>
        h(
          "button.clip",
          {
            onclick: () => visit(clip),
            title: `${nameOf(clip.video)}, ${range(clip)}: ${percent(clip.share)} of the votes`,
            "aria-current": clip === state.visiting,
          },
          h("img", {
            src: address(`videos/${clip.video}/thumbnail`, { time: (clip.start + clip.end) / 2 }),
            alt: "",
          }),
          h("span.wrapped", nameOf(clip.video).replace(/\.\w+$/, "")),
          h("span.quiet", `${clock(clip.start, 0)} · ${percent(clip.share)}`),
        ),
      ),
    ),
  );
}

function queue() {
  const events = queued();
  const more = total(state.queue) - events.length;
  return (
    events.length > 0 &&
    section(
      QUEUES[state.queue].order,
      h(
        "div.items",
        events.map((event) =>
          h(
            "button.item",
            { onclick: () => selectEvent(event), "aria-current": isEvent(state.event, event) },
            tag(event.label),
            h("span.quiet.name", nameOf(event.video)),
            h("span", event.kind === "similar" ? clock(event.start, 0) : certainty(event)),
          ),
        ),
      ),
      more > 0 && hint(`and ${more.toLocaleString("en")} more`),
    )
  );
}

function nextStep() {
  const { model } = state.summary;
  const primary = (text, act, key) => button(text, act, { kind: "primary", key });
  if (queued().length && !state.event) return primary("Review them", () => moveInQueue(1), "N");
  if (!model) return towardsModel();
  if (model.changes) {
    const kind = state.event ? "plain" : "primary";
    return workButton(`Teach again with ${counted(model.changes, "change")}`, teach, {
      kind,
      key: "T",
    });
  }
  if (state.event) return null;
  const here = videoEntry(state.key);
  return here?.search && !here.outdated
    ? [searchButtons()[0], primary("Export", () => goTo("export"), "E")]
    : searchButtons();
}
