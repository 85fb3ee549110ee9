// Shows one picture at a time, in one of three views.

const entries = [...document.querySelectorAll('nav button')];
const sections = [...document.querySelectorAll('section')];
const views = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll('.views button'))];
const slider = /** @type {HTMLInputElement} */ (document.querySelector('input'));
let shown = 0;

/** @param {number} index */
function show(index) {
  shown = Math.max(0, Math.min(index, entries.length - 1));
  entries.forEach((entry, i) => entry.setAttribute('aria-current', String(i === shown)));
  sections.forEach((section, i) => {
    section.hidden = i !== shown;
  });
  entries[shown].scrollIntoView({ block: 'nearest' });
}

/** @param {number} index */
function useView(index) {
  document.body.dataset.view = views[index].dataset.view;
  views.forEach((button, i) => button.setAttribute('aria-pressed', String(i === index)));
}

/** @param {number} by percentage points */
function slide(by) {
  slider.valueAsNumber += by;
  document.documentElement.style.setProperty('--split', `${slider.value}%`);
}

/** @type {Record<string, () => void>} */
const KEYS = {
  j: () => show(shown + 1),
  k: () => show(shown - 1),
  1: () => useView(0),
  2: () => useView(1),
  3: () => useView(2),
  ArrowLeft: () => slide(-5),
  ArrowRight: () => slide(5),
};

for (const button of document.querySelectorAll('.approve button')) {
  button.addEventListener('click', async () => {
    await navigator.clipboard.writeText(button.previousElementSibling?.textContent ?? '');
    button.textContent = 'Copied';
  });
}

if (entries.length) {
  entries.forEach((entry, i) => entry.addEventListener('click', () => show(i)));
  views.forEach((button, i) => button.addEventListener('click', () => useView(i)));
  slider.addEventListener('input', () => slide(0));
  document.addEventListener('keydown', (event) => {
    if (!Object.hasOwn(KEYS, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    KEYS[event.key]();
  });
  show(0);
  useView(0);
}
