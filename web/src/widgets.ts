// Small parts that more than one view uses.

import { type Results, type Step, turnOf } from './api';
import { type Child, el, fill, styled } from './dom';

/** What the address shows now. It is told when to stop by the signal that it was made with. */
export interface View {
  element: HTMLElement;
  /** Follows a change of the address's query without being rebuilt. */
  update?: (query: URLSearchParams) => void;
}

export function button(label: string, onclick: () => void, title = ''): HTMLButtonElement {
  return el('button', { type: 'button', onclick, ...(title && { title, ariaLabel: title }) }, label);
}

export function card(title: Child, ...children: Child[]): HTMLElement {
  return el('section.card', {}, title && el('h2', {}, title), ...children);
}

/** A line for what went wrong, which takes no room until something does. */
export class Alert {
  readonly element = el('p.alert', { role: 'alert' });

  show(problem: unknown): void {
    const message = problem instanceof Error ? problem.message : String(problem);
    fill(this.element, message.charAt(0).toUpperCase() + message.slice(1));
  }

  clear(): void {
    fill(this.element);
  }
}

export function total({ white, draws, black }: Results): number {
  return white + draws + black;
}

export function resultBar(results: Results): HTMLElement {
  const shares = [results.white, results.draws, results.black].map(games => (100 * games) / total(results));
  const parts = shares.map(share =>
    styled(el('span', {}, share >= 15 && `${Math.round(share)}%`), { width: `${share}%` }),
  );
  const title = `White won ${results.white}, drawn ${results.draws}, Black won ${results.black}`;
  return el('div.results', { title }, ...parts);
}

/** The moves of a line, each a button that goes to the position after it. */
export function moveList(steps: Step[], current: number, go: (ply: number) => void): HTMLElement[] {
  return steps.slice(1).map((step, index) => {
    const before = steps[index] ?? step;
    const [number, white] = [before.fen.split(' ')[5] ?? '', turnOf(before) === 'white'];
    const prefix = white ? `${number}. ` : index === 0 && `${number}… `;
    const name = index + 1 === current ? 'current' : '';
    return el(`button.${name}`, { onclick: () => go(index + 1) }, prefix && el('small', {}, prefix), step.san);
  });
}

/** Keeps the current move in sight without scrolling the page. */
export function revealCurrent(list: HTMLElement): void {
  list.scrollTop = (list.querySelector<HTMLElement>('.current')?.offsetTop ?? 0) - list.clientHeight / 2;
}

/** Buttons and keys that step through a line. `step` gets a number of plies, which may be infinite. */
export function stepper(step: (plies: number) => void, flip: () => void, signal: AbortSignal): HTMLElement {
  const keys: Record<string, number> = { Home: -Infinity, ArrowLeft: -1, ArrowRight: 1, End: Infinity };
  const onKey = (event: KeyboardEvent): void => {
    const typing = event.target instanceof Element && event.target.matches('input, textarea, select');
    const plies = keys[event.key];
    if (typing || !plies || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    step(plies);
  };
  document.addEventListener('keydown', onKey, { signal });
  return el(
    'div.row.stepper',
    {},
    button('«', () => step(-Infinity), 'First position'),
    button('‹', () => step(-1), 'Previous move'),
    button('›', () => step(1), 'Next move'),
    button('»', () => step(Infinity), 'Last position'),
    button('⇅', flip, 'Flip the board'),
  );
}

export function select(name: string, options: [value: string, label: string][]): HTMLSelectElement {
  return el('select', { name, ariaLabel: name }, ...options.map(([value, label]) => el('option', { value }, label)));
}
