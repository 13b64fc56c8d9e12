document.addEventListener("click", async ({ target }) => {
  const button = (target as Element).closest<HTMLElement>("[data-copy]");
  const line = button?.previousElementSibling;
  if (!button || !line) return;
  getSelection()?.selectAllChildren(line);
  // A relay on a home network has no https, and so no clipboard API.
  const copied = await navigator.clipboard?.writeText(line.textContent).then(() => true, () => false) ||
    document.execCommand("copy");
  const label = button.textContent;
  if (!copied || label === button.dataset.copy) return;
  button.textContent = button.dataset.copy!;
  setTimeout(() => button.textContent = label, 2000);
});

export {};
