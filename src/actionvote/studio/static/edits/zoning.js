// Zones: parts of the picture that are searched apart, in all videos or in one.

import { state, update } from "../core/store.js";
import { choose } from "./saving.js";

export const hasOwnZones = (zones = state.summary.options.zones) =>
  zones.some(({ video }) => video === state.key);

/** The zones in which the chosen video is searched. */
export const shownZones = (zones = state.summary.options.zones) =>
  zones.filter(({ video }) => video === (hasOwnZones(zones) ? state.key : null));

/** Replace those by what `edit` makes of them. */
function editZones(edit) {
  choose(({ zones }) => {
    const shown = shownZones(zones);
    return { zones: [...zones.filter((zone) => !shown.includes(zone)), ...edit(shown)] };
  });
}

export function addZone(box) {
  update({ zoning: false, zone: null });
  if (!box) return;
  editZones((zones) => {
    let number = zones.length + 1;
    while (zones.some(({ name }) => name === `zone ${number}`)) number++;
    return [...zones, { name: `zone ${number}`, box, video: zones[0]?.video ?? null }];
  });
}

export const renameZone = (old, name) =>
  editZones((zones) => zones.map((zone) => (zone.name === old ? { ...zone, name } : zone)));

export const deleteZone = (name) =>
  editZones((zones) => zones.filter((zone) => zone.name !== name));

/** Give the chosen video a copy of the folder's zones to change, or take that away. */
export function setOwnZones(own) {
  const video = state.key;
  choose(({ zones }) => {
    const others = zones.filter((zone) => zone.video !== video);
    const copies = others.filter((zone) => own && !zone.video).map((zone) => ({ ...zone, video }));
    return { zones: [...others, ...copies] };
  });
}
