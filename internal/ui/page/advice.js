// What the page says about a report. The report's own advice is for someone at a terminal; here, buttons do those
// things.

/** @import { Item } from './server.js' */

/** @typedef {{label: string, request: {way?: string, [name: string]: unknown}, route?: string}} Step a button */

/** @type {Record<string, Step>} */
export const STEPS = {
  again: { label: 'Try again', request: { repeat: true } },
  missing: { label: 'Try again', request: { onlyMissing: true } },
  resume: { label: 'Resume', request: {} },
  signIn: { label: 'Sign in', request: { way: 'sign-in' } },
  record: { label: 'Record', request: { way: 'record' } },
  accept: { label: 'Accept the changes', request: { acceptChanges: true } },
  slowly: { label: 'Try again slowly', request: { flags: '--wait 2s' } },
  overwrite: { label: 'Replace those files', request: { overwrite: true } },
  patiently: { label: 'Try again with more time', request: { flags: '--page-timeout 60s --max-actions 2000' } },
  prune: { label: 'Remove them', request: {}, route: 'prune' },
};

/** @type {Record<string, {headline?: string, next: string, steps: Step[]}>} by the report's standing */
export const STANDINGS = {
  interrupted: { headline: 'Stopped.', next: 'Resume goes on from here.', steps: [STEPS.resume] },
  stopped: {
    headline: 'The copy is incomplete: it stopped at a limit.',
    next: 'Resume goes on from here.',
    steps: [STEPS.resume],
  },
  unfinished: { next: 'Resume goes on from there.', steps: [STEPS.resume] },
  held: {
    next: 'If the site is down, try later. If it really has changed, accept that.',
    steps: [STEPS.again, STEPS.accept],
  },
  'held-at-sign-in': {
    next: 'If your session has run out, sign in. If the site really has changed, accept that.',
    steps: [STEPS.signIn, STEPS.accept],
  },
  'not-let-in': {
    next: 'The site still asks who you are, so it did not take the name or the password.',
    steps: [STEPS.signIn, STEPS.record],
  },
  'sign-in': {
    next: 'Sign in to copy all that is behind it, or record the pages that you need.',
    steps: [STEPS.signIn, STEPS.record],
  },
  'shut-out': {
    next: 'Ask more slowly, sign in, or browse the site yourself.',
    steps: [STEPS.slowly, STEPS.signIn, STEPS.record],
  },
  down: {
    next: 'Try again when the site is well. If that page is all there is, accept it.',
    steps: [STEPS.again, STEPS.accept],
  },
  damaged: { next: 'Get the file again, if you can, and try again.', steps: [STEPS.again] },
  busy: { next: 'Give it some time, and then try again.', steps: [STEPS.missing] },
  blocked: {
    next: 'If they are yours, move them and try again. If they are an earlier copy’s, replace them.',
    steps: [STEPS.again, STEPS.overwrite],
  },
  lost: { next: 'Replacing them fetches them anew.', steps: [STEPS.overwrite] },
  broken: {
    next: 'Keep the original. Recording what fails adds what it needs to the copy.',
    steps: [STEPS.record, STEPS.again],
  },
  failed: {
    headline: 'The copy is incomplete: some files could not be fetched.',
    next: 'Trying again fetches only those.',
    steps: [STEPS.missing],
  },
  unrendered: { next: 'The causes are listed below. A slow page may only need more time.', steps: [STEPS.patiently] },
  unopened: { next: 'Mend the cause that is named below, and try again.', steps: [STEPS.again] },
  frozen: { next: 'Look at those pages. Recording them may bring what their scripts need.', steps: [STEPS.record] },
  'need-server': { next: '“Open the copy” serves them, and there they work.', steps: [] },
  'at-limit': { next: 'Raise the limit that is named, under “Other options”.', steps: [] },
  unexplored: { next: 'Give exploring more time, or show it the way.', steps: [STEPS.patiently, STEPS.record] },
};

/** @type {Record<string, string>} What a run that went well has done, by its kind. */
export const DEEDS = {
  marks: 'Your marks are applied.',
  undo: 'The change is undone.',
  restore: 'That version is back.',
  prune: 'The files that had gone are removed.',
};

/** @type {Record<string, {next: string, steps: Step[]}>} by the cause of an error */
export const CAUSES = {
  stopped: { next: 'Nothing was changed.', steps: [STEPS.again] },
  refused: { next: 'The site wants to know who you are.', steps: [STEPS.signIn, STEPS.record] },
  'not-there': { next: 'Check the address. “New copy” leads back to the form.', steps: [] },
  'no-answer': { next: 'Check the address and your connection.', steps: [STEPS.again] },
  usage: { next: '“New copy” leads back to the form.', steps: [] },
  disk: {
    next: 'Check that the folder can be written to and has room, or choose another under “New copy”.',
    steps: [STEPS.again],
  },
};

/** @type {Record<string, {text: string, step?: Step}>} by the kind of section */
export const ADVICE = {
  failed: { text: '“Try again” tries these again.' },
  'need-server': { text: 'Browsers forbid something that these do from disk. “Open the copy” serves them.' },
  frozen: { text: 'With their scripts they showed next to nothing.' },
  conflicts: {
    text: 'You added or edited these.',
    step: { ...STEPS.overwrite, label: 'Replace them with the site’s' },
  },
  refused: { text: 'They may be for members.', step: STEPS.signIn },
  'not-archived': {
    text: 'If the site still runs, it may have them.',
    step: { label: 'Ask the site', request: { flags: '--fill-gaps' } },
  },
  cut: { text: '“Copy these” takes one shape of address back.' },
  'left-alone': { text: 'Allow only what you know to change nothing.' },
  robots: {
    text: 'If the site is yours, or its owner agrees:',
    step: { label: 'Copy them too', request: { flags: '--no-robots' } },
  },
  unasked: { text: '“Update” asks about them.' },
  excluded: { text: '“Addresses” names the rule for each.' },
  gone: { text: 'They stay in the copy.', step: STEPS.prune },
  pruned: { text: 'They were taken out of the copy.' },
};

/**
 * @param {string} kind
 * @param {string} subject of a finding
 * @returns {Step | undefined} a button that takes the finding back
 */
export function stepForSubject(kind, subject) {
  if (kind === 'cut') return { label: 'Copy these', request: { keepShape: subject } };
  if (kind === 'left-alone') return { label: 'Allow these', request: { flags: `--allow-act ${subject}` } };
  return undefined;
}

/**
 * @param {Item} item
 * @returns {{reason?: string, step?: Step}} what to say about it, and offer
 */
export function adviceOn({ reason, allow }) {
  if (!allow) return { reason };
  const step = { label: 'It only reads: allow it', request: { allowPost: allow } };
  return { reason: 'not sent, since it could change something', step };
}
