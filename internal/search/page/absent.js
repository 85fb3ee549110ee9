// Shows the address in the fragment, which is such as "#page=ADDRESS" or "#form=ADDRESS".
{
  const [[kind, address] = ['page', '']] = new URLSearchParams(location.hash.slice(1));
  const live = /** @type {HTMLAnchorElement} */ (document.getElementById('sitekeep-live'));
  document
    .getElementById(`sitekeep-${['form', 'robots', 'archive'].includes(kind) ? kind : 'page'}`)
    ?.removeAttribute('hidden');
  if (/^(https?|ftp):/.test(address)) live.href = live.textContent = address;
  document.getElementById('sitekeep-back')?.addEventListener('click', () => history.back());
}
