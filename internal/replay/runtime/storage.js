// Gives a page the items that a recorded session left in its storage, so that an app opens signed in.

import { attempt } from './hook.js';

/** @param {Record<string, Record<string, string>>} areas the items of localStorage and of sessionStorage */
export function fillStorage(areas) {
  attempt(() => {
    // storage may be turned off
    for (const [area, items] of Object.entries(areas)) {
      const storage = area === 'localStorage' ? window.localStorage : window.sessionStorage;
      // All copies on a disk share one storage, so an item that is there may be another copy's.
      const mark = JSON.stringify(items);
      const isOurs = storage.getItem('sitekeep-session') === mark;
      for (const [key, value] of Object.entries(items)) {
        if (!isOurs || storage.getItem(key) === null) storage.setItem(key, value);
      }
      storage.setItem('sitekeep-session', mark);
    }
  });
}

/** @param {Record<string, string>} items for localStorage, where the reader's own choice does not stand already */
export function addToStorage(items) {
  for (const [key, value] of Object.entries(items)) {
    attempt(() => window.localStorage.getItem(key) ?? window.localStorage.setItem(key, value));
  }
}
