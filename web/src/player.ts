// The explorer's choice of a player and a colour, with names offered as they are typed.

import { ask } from './api';
import { el, fill } from './dom';
import { countOf, select } from './widgets';

const PAUSE_MS = 200;

export class PlayerFilter {
  readonly element: HTMLFormElement;
  private readonly names = el('datalist', { id: 'names' });
  private readonly input = el('input', {
    type: 'search',
    name: 'player',
    ariaLabel: 'Player',
    placeholder: 'Any player',
    autocomplete: 'off',
  });
  private readonly color = select('color', [
    ['', 'Either colour'],
    ['white', 'As White'],
    ['black', 'As Black'],
  ]);
  private shown = '';
  private pause?: number;

  constructor(choose: (changes: { player: string; color: string }) => void) {
    const { input, color } = this;
    const apply = (): void => {
      const player = input.value.trim();
      choose({ player, color: player && color.value });
    };
    input.setAttribute('list', this.names.id);
    input.onchange = color.onchange = apply;
    input.oninput = event => {
      clearTimeout(this.pause);
      // Picking a name from the list, or clearing the field, is no keystroke.
      const isTyped = event instanceof InputEvent && event.inputType !== 'insertReplacementText';
      if (isTyped) this.pause = setTimeout(() => void this.offer(input.value.trim()), PAUSE_MS);
      else apply();
    };
    this.element = el('form.row.player', { onsubmit: event => event.preventDefault() }, input, color, this.names);
  }

  show(query: URLSearchParams): void {
    const player = query.get('player') ?? '';
    // A name that is being typed stays while the board moves on.
    if (player !== this.shown) this.input.value = this.shown = player;
    this.color.value = (player && query.get('color')) ?? '';
    this.color.disabled = !player;
  }

  private async offer(like: string): Promise<void> {
    if (like.length < 2) return;
    const names = await ask<[string, number][]>(`names?like=${encodeURIComponent(like)}`).catch(() => []);
    if (like !== this.input.value.trim()) return;
    fill(this.names, ...names.map(([value, games]) => el('option', { value }, countOf(games, 'game'))));
  }
}
