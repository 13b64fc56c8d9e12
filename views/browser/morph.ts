// Brings the page up to date in place, so that focus, selection and typed text stay as they are.

/** Whether someone has typed or ticked something in here, and not yet sent it. */
export function holdsDraft(node: Node): boolean {
  return node instanceof Element &&
    [...node.querySelectorAll<HTMLInputElement>("textarea, input")].some((field) =>
      field.type === "checkbox" || field.type === "radio"
        ? field.checked !== field.defaultChecked
        : field.type !== "file" && field.value !== "" && field.value !== field.defaultValue
    );
}

const kindOf = (node: Node): string =>
  node instanceof Element ? node.id || `${node.nodeName}.${node.classList[0]}` : node.nodeName;

/** Removes what is no longer on the page, down to a form with a draft. Scripts mark their own with `data-own`. */
function retire(node: ChildNode): void {
  if (node instanceof Element && node.hasAttribute("data-own")) return;
  if (!(node instanceof Element) || !holdsDraft(node)) return node.remove();
  node.setAttribute("data-retired", "");
  if (!node.matches("form, details")) [...node.childNodes].forEach(retire);
}

// A draft that has been sent or emptied keeps nothing there any longer.
for (const event of ["sent", "change"]) {
  document.addEventListener(event, () => document.querySelectorAll("[data-retired]").forEach(retire));
}

function morphAttributes(old: Element, fresh: Element): void {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    // Whether a fold is open, or a form on its way, is the browser's to know.
    if (name === "open" || name === "aria-busy" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

export function morph(old: Node, fresh: Node): void {
  if (old.isEqualNode(fresh)) return;
  if (!(old instanceof Element && fresh instanceof Element)) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  morphAttributes(old, fresh);

  const unmatched = new Set(old.childNodes);
  const pairs = [...fresh.childNodes].map((child) => {
    const kind = kindOf(child);
    for (const twin of unmatched) if (kindOf(twin) === kind && unmatched.delete(twin)) return { child, twin };
    return { child };
  });
  unmatched.forEach(retire);

  let place = old.firstChild;
  for (const { child, twin } of pairs) {
    while (place && unmatched.has(place)) place = place.nextSibling;
    if (twin === place) place = place.nextSibling;
    else old.insertBefore(twin ?? child, place);
    if (twin) morph(twin, child);
  }
}
