// Leads on to the page that this one stands for, with the query and fragment that a refresh would lose.
{
  /** @type {import('./files.js').Pack | undefined} */
  const pack = /** @type {any} */ (window).sitekeepPack;
  const [path, fragment = ''] = (document.currentScript?.dataset.to ?? '').split(/(?=#)/);
  const to = path + (pack?.ownQuery(location.search) ?? location.search) + (location.hash || fragment);
  location.replace(pack?.resolve(to, true) ?? to);
}
