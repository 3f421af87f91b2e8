// Strings only ever become text nodes here, so a plugin's text stays text.

export type Child = Node | string | false | undefined | Child[];
type Tags = HTMLElementTagNameMap;

function nodesOf(children: Child[]): (Node | string)[] {
  return children.flatMap((child) => {
    if (Array.isArray(child)) return nodesOf(child);
    return child ? [child] : [];
  });
}

// These two would have the rest of a line, such as a command that asks for permission, read backwards.
function withoutOverrides(text: string): string {
  return text.replace(/[\u202d\u202e]/g, (override) => `\\u${override.charCodeAt(0).toString(16)}`);
}

// An element with these properties, or else with this class.
export function h<Tag extends keyof Tags>(
  tag: Tag,
  properties: Partial<Tags[Tag]> | string = {},
  ...children: Child[]
): Tags[Tag] {
  const element = document.createElement(tag);
  Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  fill(element, children);
  return element;
}

// Replaces all that is in `element`.
export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren();
  for (const node of nodesOf(children)) element.append(typeof node === "string" ? withoutOverrides(node) : node);
}

let lastId = 0;

export function newId(): string {
  lastId += 1;
  return `id-${lastId}`;
}

// However often the result is called, `work` runs once before the next frame is drawn.
export function oncePerFrame(work: () => void): () => void {
  let isDue = false;
  return () => {
    if (isDue) return;
    isDue = true;
    requestAnimationFrame(() => {
      isDue = false;
      work();
    });
  };
}
