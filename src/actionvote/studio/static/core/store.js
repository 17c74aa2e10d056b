// The page's state, and who is told when it changes. Values are replaced, never edited.

export const state = {
  step: "mark",
  summary: null, // the folder: videos, actions, model and review queue
  job: null,
  offline: false,
  saving: 0, // changes on their way to the table
  toast: null,
  queue: "found", // the kind of proposals under review: "found", "refused" or "similar"
  exporting: { format: "csv", unreviewed: "true", videos: "all" },
  naming: false, // whether the actions' names are being edited
  zoning: false, // whether a drag on the picture draws a zone
  zone: null, // the box of that drag

  key: null, // the chosen video
  video: null, // its size, duration and frame times, once it is open
  failure: null, // or why it cannot be shown
  marks: [],
  faults: {}, // what is wrong with any of them, by its place among them
  events: [], // what is proposed in the time that the marks leave open
  curves: null, // each action's probability over time

  frame: 0, // the playhead
  picture: null, // the frame on screen, which follows the playhead
  playing: false,
  speed: 1,
  loop: null, // the range that playing repeats
  view: { start: 0, end: 1 }, // the seconds on the timeline
  overlay: null, // the boxes and voting points that were loaded last
  showBoxes: true,
  showPoints: true,

  draft: null, // the range and box in hand: {video, start, end, box, mark?}
  actors: [], // boxes around what moves in that range
  event: null, // the event under review
  evidence: null, // the taught clips behind it
  visiting: null, // the one of those that is on screen
};

const watchers = [];
const changed = new Set();

export function update(values) {
  for (const [name, value] of Object.entries(values)) {
    if (state[name] === value) continue;
    state[name] = value;
    if (!changed.size) queueMicrotask(notify);
    changed.add(name);
  }
}

/** Call `react` now, and whenever one of `names` has changed. */
export function watch(names, react) {
  watchers.push({ names, react });
  react();
}

function notify() {
  const names = new Set(changed);
  changed.clear();
  for (const watcher of watchers) {
    if (watcher.names.some((name) => names.has(name))) watcher.react();
  }
}

export const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export const isEvent = (one, other) =>
  ["video", "number", "start", "end"].every((name) => one?.[name] === other[name]);

export const videoEntry = (key) => state.summary.videos.find((video) => video.key === key);

/** The draft, if it belongs to the video on screen. */
export const shownDraft = () =>
  state.video && state.draft?.video === state.key && !state.visiting ? state.draft : null;

export const queued = () => state.summary.queues[state.queue];

export const isSearched = () => state.summary.videos.some((video) => video.search);

export const faultOf = (mark) => state.faults[state.marks.indexOf(mark)];

export const total = (field) => state.summary.videos.reduce((sum, video) => sum + video[field], 0);

/** Options: `error`, `lasting`, the number of the step to `undo`, and how to `restore` a draft. */
export function say(text, options = {}) {
  update({ toast: { text, ...options } });
}

export function complain(error) {
  if (!state.offline) say(error.message, { error: true });
}
