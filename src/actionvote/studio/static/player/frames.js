// One video's frames as JPEG, fetched a little ahead of the playhead.

import { getBytes } from "../core/api.js";

const RUN = 6; // frames to a request: few, since a seek waits for the request under way
const KEPT = 500;
const QUICK = 30e6; // pixels that are decoded too soon to be worth a preview

export class FrameBuffer {
  #images = new Map();
  #wanted = { frame: 0, ahead: 0 };
  #fetching = false;

  constructor(video, { onframes, onerror }) {
    Object.assign(this, { video, onframes, onerror });
    this.side = innerWidth * devicePixelRatio > 2000 ? 1280 : 960;
  }

  get(frame) {
    return this.#images.get(frame);
  }

  /** The keyframe to show while `frame` is awaited, if that takes long. It comes at once. */
  previewFor(frame) {
    const { keyframes, width, height } = this.video;
    if (this.get(frame - 1) || this.get(frame + 1)) return undefined;
    const keyframe = keyframes.findLast((number) => 0 <= number && number <= frame);
    return (frame - keyframe) * width * height > QUICK ? keyframe : undefined;
  }

  /** Fetch `frame`, then the `ahead` frames after it. Earlier wishes are forgotten. */
  async want(frame, ahead) {
    this.#wanted = { frame, ahead };
    if (this.#fetching) return;
    this.#fetching = true;
    try {
      for (let run; (run = this.#missing());) {
        this.#store(
          run.first,
          await getBytes(`videos/${this.video.key}/frames`, { ...run, side: this.side }),
        );
        this.onframes();
      }
    } catch (error) {
      this.onerror(error);
    }
    this.#fetching = false;
  }

  close() {
    this.#wanted = null;
    this.onframes = this.onerror = () => {};
  }

  #missing() {
    if (!this.#wanted) return null;
    const { frame, ahead } = this.#wanted;
    if (!this.get(frame)) {
      const preview = this.previewFor(frame);
      if (preview !== undefined && !this.get(preview)) return { first: preview, count: 1 };
      // Each step back would decode from a keyframe again, so fetch several at once.
      const first = this.get(frame + 1) ? Math.max(frame - 2 * RUN, 0) : frame;
      return { first, count: frame - first + 1 };
    }
    for (let first = frame; first <= frame + ahead && first < this.video.times.length; first++) {
      if (!this.get(first)) return { first, count: RUN };
    }
    return null;
  }

  #store(first, bytes) {
    if (!bytes.byteLength) throw new Error(`Frame ${first} cannot be decoded.`);
    const lengths = new DataView(bytes);
    for (let at = 0, frame = first; at < bytes.byteLength; frame++) {
      const end = at + 4 + lengths.getUint32(at, true);
      this.#images.set(frame, new Blob([bytes.slice(at + 4, end)], { type: "image/jpeg" }));
      at = end;
    }
    for (const oldest of this.#images.keys()) {
      if (this.#images.size <= KEPT) break;
      this.#images.delete(oldest);
    }
  }
}
