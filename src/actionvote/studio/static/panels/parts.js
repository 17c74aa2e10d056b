// What the panels share.

import { button, h, live } from "../core/dom.js";
import { clock } from "../core/format.js";
import { shownDraft, state } from "../core/store.js";
import { setEdge } from "../edits/marking.js";
import { goTo, teach } from "../edits/steps.js";

export const panel = (name, body, footer, list) =>
  h(
    "div.panel",
    { role: "region", "aria-label": name },
    h("div.body", body),
    list,
    h("footer", footer),
  );

export const section = (title, ...content) => h("section", h("h3", title), content);

export const hint = (...content) => h("p.hint", content);

/** A button that starts long work, and so waits for any that is under way. */
export const workButton = (text, work, options) =>
  button(text, work, { ...options, disabled: options?.disabled || Boolean(state.job?.busy) });

/** The next step for as long as there is no model. */
export const towardsModel = () =>
  state.summary.actions.some(({ marks }) => marks > 0)
    ? workButton("Teach", teach, { kind: "primary", key: "T" })
    : button("Mark an example", () => goTo("mark"), { kind: "primary", key: "M" });

/** The draft's start and end, each of which can be set to the playhead. */
export function edges() {
  return h(
    "div.pair",
    live(["draft", "video", "visiting"], () =>
      [
        ["start", "Start", "I"],
        ["end", "End", "O"],
      ].map(([edge, name, key]) => {
        const time = shownDraft()?.[edge];
        const text = h("span", h("span.quiet", name), time == null ? "Set here" : clock(time));
        const title = `${name} at the frame on screen`;
        return button(text, () => setEdge(edge), {
          kind: "edge",
          key: state.draft?.mark ? `⇧${key}` : key,
          title,
          disabled: !state.video || !!state.visiting,
        });
      }),
    ),
  );
}
