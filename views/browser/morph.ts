// Brings the page up to date in place, so that focus, selection and typed text stay as they are.

/** Whether someone has typed or ticked something in here, and not yet sent it. */
export function holdsDraft(node: Node): boolean {
  return node instanceof Element &&
    [...node.querySelectorAll<HTMLInputElement>("textarea, input")].some((field) =>
      field.type === "checkbox" || field.type === "radio"
        ? field.checked !== field.defaultChecked
        : field.type !== "file" && field.value !== field.defaultValue
    );
}

const kindOf = (node: Node): string =>
  node instanceof Element ? node.id || `${node.nodeName}.${node.classList[0]}` : node.nodeName;

/** Scripts mark what they add with `data-own`. */
const stays = (node: Node) => node instanceof Element && (node.hasAttribute("data-own") || holdsDraft(node));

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

  const unmatched = new Set<Node>(old.childNodes);
  const pairs = [...fresh.childNodes].map((child) => {
    const kind = kindOf(child);
    for (const twin of unmatched) if (kindOf(twin) === kind && unmatched.delete(twin)) return { child, twin };
    return { child };
  });
  for (const node of unmatched) if (!stays(node)) old.removeChild(node);

  let place: Node | null = old.firstChild;
  for (const { child, twin } of pairs) {
    while (place && unmatched.has(place)) place = place.nextSibling;
    if (twin === place) place = place.nextSibling;
    else old.insertBefore(twin ?? child, place);
    if (twin) morph(twin, child);
  }
}
