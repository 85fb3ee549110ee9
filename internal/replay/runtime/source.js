// Reads a page's markup on file://, where no file may be read: the page is loaded out of sight, and reports its own
// text.

import { addHiddenFrame, getOuterHTML, getText, windowOf, write } from './dom.js';
import { listen } from './hook.js';
import { ownSenders } from './messages.js';
import { context } from './page.js';

/** The name of a frame whose page is to report its markup instead of running. */
const NAME = 'sitekeep-source';
const PATIENCE_MS = 10_000;

/** @returns {boolean} whether this page is only being read, and so needs no runtime */
export function reportsSource() {
  if (window.name !== NAME || location.protocol !== 'file:') return false;
  const doctype = document.doctype ? new XMLSerializer().serializeToString(document.doctype) : '';
  const start = doctype + getOuterHTML(document.documentElement).replace(/<\/head><\/html>$/, '');
  write(document, '<plaintext hidden>');
  listen(document, 'DOMContentLoaded', () => window.parent.postMessage(start + getText(document.body), '*'));
  return true;
}

/**
 * @param {string} file the address of a page that has the runtime
 * @returns {Promise<string | undefined>} its markup, unless the file is gone
 */
export async function readSource(file) {
  const entry = context.pack?.entryAt(file);
  if (entry) return context.pack?.markup(entry);
  const { frame, discard } = addHiddenFrame({ name: NAME, src: file });
  return context.archive
    .track(
      new Promise((resolve) => {
        listen(AbortSignal.timeout(PATIENCE_MS), 'abort', () => resolve(undefined));
        ownSenders.set(windowOf(frame), resolve);
      }),
    )
    .finally(discard);
}
