// The four steps, and the long work that leads from one to the next.

import { address, post } from "../core/api.js";
import { h } from "../core/dom.js";
import { complain, say, state, total, update, watch } from "../core/store.js";
import { sync } from "../core/sync.js";
import { pause } from "../player/player.js";
import { clearDraft } from "./draft.js";
import { chooseQueue } from "./reviewing.js";
import { save } from "./saving.js";

export const STEPS = { mark: "Mark", teach: "Teach", review: "Review", export: "Export" };

const KEPT = {
  teach: "The model and its events are as they were.",
  search: "The videos that were finished are kept.",
};

export function goTo(step) {
  if (state.event || state.draft?.mark) {
    pause();
    clearDraft();
  }
  update({ step, zoning: false });
  if (step === "review") chooseQueue(state.summary.queues.similar.length ? "similar" : "found");
}

let awaited = null; // the job that this page started: its number and its address

async function start(path, body) {
  if (state.job?.busy) return;
  const number = (state.job?.number ?? 0) + 1;
  try {
    await post(path, body);
    awaited = { number, path };
  } catch (error) {
    complain(error);
  }
  await sync();
  finish();
}

export function teach() {
  goTo("teach");
  return start("teach", { first: state.key });
}

export function search(videos) {
  if (!state.summary.model) return goTo("teach");
  return videos[0] && start("search", { videos });
}

export const searchAll = () => search(state.summary.videos.map((video) => video.key));

export function findMore() {
  const mark = state.draft?.mark;
  if (!mark) return say("First click the mark that you want more of.");
  clearDraft();
  return start("seek", mark);
}

export function dismissMatches() {
  chooseQueue("found");
  save("dismiss", () => ({}));
}

export const cutClips = (which) => start("export/clips", which);

export const cancel = () => post("cancel").then(sync, complain);

function finish() {
  const { job } = state;
  if (!job || job.busy || job.number !== awaited?.number) return;
  const { path } = awaited;
  awaited = null;
  if (job.state === "cancelled") say(`Cancelled. ${KEPT[path] ?? ""}`);
  if (job.state !== "done") return;
  say(job.result);
  if (path === "export/clips") return h("a", { href: address(path), download: true }).click();
  // Whoever has gone on to another mark meanwhile is left to it.
  if (path === "seek") return !state.draft && total("similar") && chooseQueue("similar");
  const waiting = state.step === "teach" || (state.step === "review" && !state.event);
  if (waiting && state.summary.queues.found.length) chooseQueue("found");
}

watch(["job"], finish);
