// Goes back from a route as a reader does, which is much quicker than loading the page again.

import { real } from './base.js';
import { beginEra } from './clock.js';

/** How long a traversal may take, in real milliseconds. */
const DEADLINE = 2000;

const { navigation } = /** @type {any} */ (window);
let before = { index: 0, address: '' };

/** Notes the place that goBack returns to. */
export function noteWhereWeAre() {
  before = { index: navigation.currentEntry?.index ?? 0, address: location.href };
}

/** @returns {Promise<boolean>} whether the window is where it was before the last action */
export async function goBack() {
  // A full history drops its first entry, so that the index stays.
  const steps = Math.max(1, (navigation.currentEntry?.index ?? 0) - before.index);
  const earlier = navigation.entries()[navigation.currentEntry?.index - steps];
  if (!earlier?.sameDocument || earlier.url !== before.address) return false;
  beginEra();
  await new Promise((resolve) => {
    real.listen.call(navigation, 'currententrychange', resolve, { once: true });
    real.setTimeout(resolve, DEADLINE);
    real.go.call(history, -steps);
  });
  return location.href === before.address;
}
