// The job under way, and afterwards whatever it has to report.

import { button, h, iconButton, live } from "../core/dom.js";
import { clock, counted, percent } from "../core/format.js";
import { state, watch } from "../core/store.js";
import { cancel } from "../edits/steps.js";

export function progress() {
  const [activity, detail] = [h("strong"), h("span.quiet")];
  const bar = h("progress", { "aria-label": "Progress" });
  const running = h(
    "div.job",
    h("div.heading", h("div", activity, detail), button("Cancel", cancel)),
    bar,
  );
  let began = null; // the stage's first report, from which the time left is judged

  watch(["job", "offline"], () => {
    const { job } = state;
    running.hidden = !job?.busy || state.offline;
    if (running.hidden) return;
    activity.textContent = job.state === "stopping" ? "Stopping…" : job.activity;
    if (job.fraction == null) {
      began = null;
      detail.textContent = "";
      return bar.removeAttribute("value");
    }
    began ??= { fraction: job.fraction, at: performance.now() };
    const seconds = (performance.now() - began.at) / 1000;
    const left = (seconds * (1 - job.fraction)) / (job.fraction - began.fraction);
    detail.textContent =
      percent(job.fraction) + (seconds > 2 && isFinite(left) ? ` · ${clock(left, 0)} left` : "");
    bar.value = job.fraction;
  });
  return [running, live(["job"], report)];
}

function report() {
  const { job } = state;
  if (!job || job.busy || !job.notes.length) return null;
  const failed = job.state === "failed";
  const card = h(
    failed ? "div.job.failed" : "div.job.warned",
    { role: "alert" },
    h(
      "div.heading",
      h("strong", failed ? "That did not work" : counted(job.notes.length, "warning")),
      iconButton("close", "Dismiss", () => card.remove()),
    ),
    h(
      "ul",
      job.notes.map((note) => h("li", note)),
    ),
  );
  return card;
}
