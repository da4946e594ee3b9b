// Builds elements. Strings always become text nodes, so users' text stays text.

export type Child = Node | string | false | null | undefined;

/** An element, with classes written after its tag as in `div.row.wide`. */
export function el<K extends keyof HTMLElementTagNameMap>(
  selector: K | `${K}.${string}`,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag as K);
  element.classList.add(...classes.filter(Boolean));
  fill(element, ...children);
  return Object.assign(element, properties);
}

/** Replaces what an element holds. */
export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child): child is Node | string => !!child));
}

/** The same, and if one of its buttons had the focus, the button that takes its place has it. */
export function refill(parent: Element, ...children: Child[]): void {
  const buttons = (): HTMLButtonElement[] => [...parent.querySelectorAll('button')];
  const focused = buttons().findIndex(button => button === document.activeElement);
  fill(parent, ...children);
  buttons()[focused]?.focus({ preventScroll: true });
}

export function styled<E extends HTMLElement>(element: E, style: Partial<CSSStyleDeclaration>): E {
  Object.assign(element.style, style);
  return element;
}

export function grouped(number: number): string {
  return number.toLocaleString('en-US');
}
