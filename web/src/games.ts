// Lists of games, each of which opens in the page.

import { type BookAnswer, type Listed, ask } from './api';
import { el, fill } from './dom';
import { Alert, button, card, countOf, select } from './widgets';

const STEP = 10;
const MOST = 200;

export function playerName({ name, elo }: Listed['white']): string {
  return `${name || '?'}${elo ? ` (${elo})` : ''}`;
}

export function resultSign(result: string): string {
  return result.replaceAll('1/2', '½').replace('-', '–');
}

/** The address at which a game opens. `source` says where the server finds it, and at which position. */
export function gameAddress(source: Record<string, string>, id: number): string {
  return `#/view?${new URLSearchParams({ ...source, id: String(id) }).toString()}`;
}

export function gameList(games: Listed[], source: Record<string, string>): HTMLElement {
  const items = games.map(game => {
    const href = gameAddress({ ...source, ply: String(game.ply) }, game.id);
    const facts = [game.next, resultSign(game.result), game.date].filter(Boolean).join(' · ');
    const link = el('a', { href }, `${playerName(game.white)} – ${playerName(game.black)}`);
    return el('li', {}, link, el('small', {}, facts));
  });
  return el('ul.listed.games-listed', {}, ...items);
}

/** The games behind the explorer's position. */
export class ReachedGames {
  readonly element: HTMLElement;
  private readonly list = el('div.panel');
  private readonly column = select('games of', []);
  private readonly sort = select('order', [
    ['rating', 'Highest rated'],
    ['date', 'Most recent'],
  ]);
  private query = new URLSearchParams();
  private titles = '';
  private asking = new AbortController();

  constructor(signal: AbortSignal) {
    this.column.onchange = this.sort.onchange = () => void this.load(STEP);
    this.element = card(null, el('div.row.titled', {}, el('h2', {}, 'Games'), this.column, this.sort), this.list);
    this.element.hidden = true;
    signal.addEventListener('abort', () => this.asking.abort());
  }

  /** Of `books`, those that keep their games can be chosen. */
  show(query: URLSearchParams, books: BookAnswer[]): void {
    const choices = books.flatMap((book, index) =>
      book.kept_in === null ? [] : el('option', { value: String(index) }, book.name),
    );
    const titles = books.map(book => book.name).join('\n');
    if (titles !== this.titles) fill(this.column, ...choices);
    [this.query, this.titles] = [query, titles];
    this.column.hidden = choices.length < 2;
    this.element.hidden = choices.length === 0;
    if (choices.length) void this.load(STEP);
  }

  private async load(count: number): Promise<void> {
    this.asking.abort();
    const { signal } = (this.asking = new AbortController());
    const query = new URLSearchParams([
      ...this.query,
      ['column', this.column.value],
      ['sort', this.sort.value],
      ['count', String(count)],
    ]);
    // Until the answer comes, the list is of another position.
    this.list.inert = true;
    try {
      const { book, total, games } = await ask<{ book: string; total: number; games: Listed[] }>(
        `reached?${query.toString()}`,
        undefined,
        signal,
      );
      const more = games.length < Math.min(total, MOST) && button('Show more', () => void this.load(count + 2 * STEP));
      const summary = total > games.length ? `${games.length} of ${countOf(total, 'game')}` : countOf(total, 'game');
      fill(this.list, gameList(games, { book }), el('div.heading', {}, el('small.reached', {}, summary), more));
    } catch (problem) {
      if (signal.aborted) return;
      const alert = new Alert();
      alert.show(
        problem,
        button('Try again', () => void this.load(count)),
      );
      fill(this.list, alert.element);
    }
    this.list.inert = false;
  }
}
