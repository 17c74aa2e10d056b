// Lays the page out and starts it.

import { h, live } from "./core/dom.js";
import { state } from "./core/store.js";
import { startSync } from "./core/sync.js";
import { exportPanel } from "./panels/export.js";
import { markPanel } from "./panels/mark.js";
import { reviewPanel } from "./panels/review.js";
import { teachPanel } from "./panels/teach.js";
import { stage } from "./player/stage.js";
import { transport } from "./player/transport.js";
import { restorePlace } from "./shell/address.js";
import { banners, toasts } from "./shell/notices.js";
import { header } from "./shell/header.js";
import { shortcuts } from "./shell/keys.js";
import { library } from "./shell/library.js";
import { progress } from "./shell/progress.js";
import { timeline } from "./timeline/timeline.js";

await startSync();

const panels = {
  mark: markPanel(),
  teach: teachPanel(),
  review: reviewPanel(),
  export: exportPanel(),
};

document.body.append(
  header(),
  banners(),
  h(
    "div.columns",
    library(),
    h("main", h("div.screen", stage(), toasts()), transport(), timeline()),
    h(
      "aside.side",
      progress(),
      live(["step"], () => panels[state.step]),
    ),
  ),
  shortcuts(),
);
restorePlace();
