// Opening a video, and moving its playhead. Positions are the product's own frame numbers.

import { get, getBytes } from "../core/api.js";
import { state, update } from "../core/store.js";
import { loadAnnotations } from "../core/sync.js";
import { FrameBuffer } from "./frames.js";

const SLACK = 2e-6; // seconds: the table rounds times to microseconds
const FIRST_VIEW = 120; // seconds

let buffer = null;
let opening = null;
let clock = null; // while playing: the second reached, and when
let decoding = false;

/** The frame that is shown at `time`. */
export function frameAt(time) {
  const { times } = state.video;
  let [low, high] = [0, times.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (times[middle] <= time + SLACK) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** When a frame begins. The one after the last begins at the video's end. */
export const timeOf = (frame) => state.video.times[frame] ?? state.video.duration;

/** The first and the last frame of `[start, end)`. */
export function framesOf({ start, end }) {
  const first = start ? frameAt(start - 2 * SLACK) + 1 : 0;
  return [first, Math.max(frameAt((end ?? Infinity) - 2 * SLACK), first)];
}

export const covers = ({ start, end }, time) =>
  (start ?? 0) <= time + SLACK && time + SLACK < (end ?? Infinity);

/** Show a video. Resolves to whether it is the one on screen. */
export async function openVideo(key) {
  if (key !== state.key || state.failure) {
    pause();
    buffer?.close();
    update({
      key,
      video: null,
      failure: null,
      picture: null,
      marks: [],
      events: [],
      curves: null,
      loop: null,
      frame: 0,
    });
    opening = Promise.all([load(key), loadAnnotations()]);
  }
  await opening;
  return state.video?.key === key;
}

async function load(key) {
  const fail = (error) => {
    pause();
    if (key === state.key && !state.offline)
      update({ failure: error.message, video: null, picture: null });
  };
  try {
    const facts = await get(`videos/${key}`);
    const video = { key, ...facts, times: new Float64Array(await getBytes(`videos/${key}/times`)) };
    if (key !== state.key) return;
    buffer?.close();
    buffer = new FrameBuffer(video, { onframes: show, onerror: fail });
    update({ video, view: { start: 0, end: Math.min(video.duration, FIRST_VIEW) } });
    seek(0);
  } catch (error) {
    fail(error);
  }
}

export function seek(frame) {
  if (!state.video) return;
  moveTo(Math.min(Math.max(frame, 0), state.video.times.length - 1));
  if (clock) clock.time = timeOf(state.frame);
}

function moveTo(frame) {
  update({ frame });
  buffer.want(frame, state.playing ? 30 * Math.max(state.speed, 1) : 2);
  show();
}

/** Put the playhead's frame on screen, skipping any that it passed meanwhile. */
async function show() {
  const { video, picture } = state;
  if (decoding || !video) return;
  const preview = !buffer.get(state.frame);
  const frame = preview ? buffer.previewFor(state.frame) : state.frame;
  const image = buffer.get(frame);
  if (!image || (picture?.frame === frame && picture.preview === preview)) return;
  decoding = true;
  const bitmap = await createImageBitmap(image).finally(() => (decoding = false));
  if (state.video === video) {
    update({ picture: { frame, bitmap, preview } });
    picture?.bitmap.close();
  }
  show();
}

export function stepBy(frames) {
  pause();
  seek(state.frame + frames);
}

export function skipBy(seconds) {
  if (state.video) seek(frameAt(timeOf(state.frame) + seconds));
}

export function pause() {
  clock = null;
  update({ playing: false });
}

export function play() {
  if (!state.video || clock) return;
  update({ playing: true });
  const own = (clock = { time: 0, at: performance.now() });
  if (state.loop && !covers(state.loop, timeOf(state.frame))) update({ loop: null });
  seek(state.frame === state.video.times.length - 1 && !state.loop ? 0 : state.frame);
  requestAnimationFrame(function tick() {
    if (clock !== own) return;
    advance();
    requestAnimationFrame(tick);
  });
}

export const togglePlay = () => (state.playing ? pause() : play());

/** Play a range over and over. */
export function playRange({ start, end }) {
  update({ loop: { start, end } });
  seek(framesOf(state.loop)[0]);
  play();
}

function advance() {
  const now = performance.now();
  const time = clock.time + (Math.min(now - clock.at, 250) / 1000) * state.speed;
  clock.at = now;
  // The clock waits for frames that have not come yet.
  if (!buffer.get(state.frame)) return;
  const { loop, video } = state;
  if (time >= Math.min(loop?.end ?? Infinity, video.duration)) {
    if (loop) return seek(framesOf(loop)[0]);
    pause();
    return seek(video.times.length - 1);
  }
  let frame = state.frame;
  while (frame < frameAt(time) && buffer.get(frame + 1)) frame++;
  clock.time = Math.min(time, timeOf(frame + 1));
  if (frame !== state.frame) moveTo(frame);
}
