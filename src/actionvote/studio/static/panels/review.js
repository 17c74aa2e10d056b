// Step 3: accept, relabel, trim or reject what the model found.

import { address } from "../core/api.js";
import { button, emptyState, h, live } from "../core/dom.js";
import { clock, counted, fileName, finalLabel, percent, range, tag } from "../core/format.js";
import { isEvent, state, total, videoEntry, watch } from "../core/store.js";
import { accept, moveInQueue, reject, selectEvent, visit } from "../edits/reviewing.js";
import { goTo, teach } from "../edits/steps.js";
import { actionChips, newActionField } from "./actions.js";
import { edges, hint, panel, section, towardsModel, workButton } from "./parts.js";
import { searchButtons } from "./teach.js";

const STATUS = { accepted: "Accepted", relabelled: "Relabelled", rejected: "Rejected" };

const nameOf = (key) => fileName(videoEntry(key)?.name ?? "");

export function reviewPanel() {
  const current = h(
    "div.stack",
    live(["event", "draft"], verdict),
    section("Another action?", actionChips(), newActionField()),
    section("Too long or too short?", edges()),
    live(["evidence", "visiting"], evidence),
  );
  watch(["event"], () => (current.hidden = !state.event));
  return panel(
    "Review",
    [live(["summary", "event"], heading), current, live(["summary", "event"], queue)],
    live(["summary", "job", "video", "event"], nextStep),
  );
}

function heading() {
  const [found, open] = [total("events"), total("open")];
  const title = h(
    "div.heading",
    h("h2", "Review"),
    found > 0 &&
      h(
        "span.quiet",
        `${(found - open).toLocaleString("en")} of ${found.toLocaleString("en")} done`,
      ),
    state.event && open > 1 && button("Skip", () => moveInQueue(1), { kind: "bare", key: "N" }),
  );
  return [title, !state.event && !open && nothingToReview(found)];
}

function nothingToReview(found) {
  const { model, videos } = state.summary;
  const empty = (symbol, title, text) => emptyState(symbol, title, h("p", text));
  if (!model)
    return empty(
      "film",
      "No model yet",
      "Once it is taught, what it finds appears here for you to check.",
    );
  if (found) {
    return empty(
      "check",
      "All reviewed",
      model.changes
        ? "Teach again, and the model learns from your corrections."
        : "Search more videos, or export what you have.",
    );
  }
  return videos.some(({ events }) => events != null)
    ? empty(
        "film",
        "Nothing was found",
        "Try another video, or mark more examples that look like this one.",
      )
    : empty(
        "film",
        "Nothing to review yet",
        "Let the model search a video, and check what it finds.",
      );
}

function verdict() {
  const { event, draft } = state;
  if (!event) return null;
  const trimmed = draft.start !== event.start || draft.end !== event.end;
  return h(
    "div.card.verdict",
    h(
      "div.line",
      h("h3.label", tag(finalLabel(event))),
      event.status === "open"
        ? h("span.quiet", `${percent(event.confidence)} confident`)
        : h("span.badge", STATUS[event.status]),
    ),
    h("p.quiet.name", `${range(draft)} · ${nameOf(event.video)}`),
    h(
      "div.pair",
      button(trimmed ? "Save trim" : "Accept", accept, { kind: "primary", key: "A" }),
      button("Reject", reject, { key: "X", title: "Teach it as background" }),
    ),
    hint("Reject if it is none of your actions."),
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
          h("span.name", nameOf(clip.video)),
          h("span.quiet", `${clock(clip.start, 0)} · ${percent(clip.share)}`),
        ),
      ),
    ),
  );
}

function queue() {
  const events = state.summary.queue;
  const more = total("open") - events.length;
  return (
    events.length > 0 &&
    section(
      "Least certain first",
      h(
        "div.items",
        events.map((event) =>
          h(
            "button.item",
            { onclick: () => selectEvent(event), "aria-current": isEvent(state.event, event) },
            tag(event.label),
            h("span.quiet.name", nameOf(event.video)),
            h("span", percent(event.confidence)),
          ),
        ),
      ),
      more > 0 && hint(`and ${counted(more, "surer event")}`),
    )
  );
}

function nextStep() {
  const { model, queue } = state.summary;
  const primary = (text, act, key) => button(text, act, { kind: "primary", key });
  if (!model) return towardsModel();
  if (queue.length && !state.event)
    return primary("Review the least certain", () => moveInQueue(1), "N");
  if (model.changes) {
    const kind = state.event ? "plain" : "primary";
    return workButton(`Teach again with ${counted(model.changes, "change")}`, teach, {
      kind,
      key: "T",
    });
  }
  if (state.event) return null;
  const here = videoEntry(state.key);
  return total("events") && here?.events != null && !here.outdated
    ? [searchButtons()[0], primary("Export", () => goTo("export"), "E")]
    : searchButtons();
}
