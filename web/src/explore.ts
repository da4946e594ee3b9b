// The explorer: a line of moves, what the books know of its position, and a piece's map.

import { type Explored, type Info, ask, hasStatus, turnOf } from './api';
import { Board } from './board';
import { type Enliven, oneBook, sideBySide } from './books';
import { type Child, el, fill } from './dom';
import { ReachedGames } from './games';
import { PlayerFilter } from './player';
import { SurvivalMap } from './survival';
import { copyField, moveField, pasteCard } from './typing';
import { Alert, type View, button, card, missing, select, showMoves, stepper } from './widgets';

function address(query: URLSearchParams): string {
  return `#/explore${query.size ? '?' : ''}${query.toString().replaceAll('%2C', ',').replaceAll('%2F', '/')}`;
}

/** Shows a filter's choice. Several values, which only an address can choose, get an option while they last. */
function choose(filter: HTMLSelectElement, value: string): void {
  filter.querySelector('.joined')?.remove();
  if (value.includes(',')) {
    const name = (part: string): string => [...filter.options].find(option => option.value === part)?.text ?? part;
    filter.append(el('option.joined', { value }, value.split(',').map(name).join(', ')));
  }
  filter.value = value;
}

export class Explorer implements View {
  readonly element: HTMLElement;
  private readonly board: Board;
  private readonly map: SurvivalMap;
  private readonly games: ReachedGames;
  private readonly player = new PlayerFilter(changes => this.go(changes));
  private readonly alert = new Alert();
  private readonly book = el('div.book', { tabIndex: -1 });
  private readonly line = el('div.line');
  private readonly fen = copyField('FEN of this position');
  private readonly filters: HTMLSelectElement[];
  /** The address's query, which is the whole state but for the map. */
  private query = new URLSearchParams();
  /** The last query that was answered, with its answer. */
  private shown?: [URLSearchParams, Explored];

  constructor(
    private readonly info: Info,
    signal: AbortSignal,
  ) {
    const board = (this.board = new Board(signal));
    const map = (this.map = new SurvivalMap(info, board));
    this.games = new ReachedGames(signal);
    board.onMove = uci => {
      map.pick(undefined);
      this.play(uci);
    };
    board.onClick = square => map.clicked(square, this.shown?.[1].pieces[square]);
    this.filters = info.slices.map(([key, labels]) => {
      const filter = select(key, [['', `Any ${key}`], ...labels]);
      filter.onchange = () => this.go({ [key]: filter.value });
      return filter;
    });
    const steps = stepper(
      plies => this.goTo(this.ply + plies),
      () => board.flip(),
      signal,
    );
    const paste = pasteCard(this.fen, ({ fen, moves }) => {
      this.go({ fen: fen ?? '', moves: moves.join(), ply: '' });
      scrollTo(0, 0);
    });
    const books = card(null, el('div.row', {}, ...this.filters), info.keeps_games && this.player.element, this.book);
    this.element = el(
      'div.layout',
      {},
      el('div.stage', {}, board.element, steps, map.readout, this.line, moveField(board)),
      el('div.panel', {}, this.alert.element, books, this.games.element, map.element, paste),
    );
  }

  update(query: URLSearchParams): void {
    this.query = query;
    void this.load(query);
  }

  private async load(query: URLSearchParams): Promise<void> {
    try {
      const explored = await ask<Explored>(`explore?${query.toString()}`);
      if (query !== this.query) return;
      this.alert.clear();
      this.show(query, explored);
    } catch (problem) {
      if (query !== this.query) return;
      const isBadAddress = hasStatus(problem, 400);
      if (this.shown) {
        // The line and the filters go back to those on the board.
        this.query = this.shown[0];
        history.replaceState(null, '', address(this.query));
        this.show(...this.shown);
        this.board.restore();
      } else if (isBadAddress && query.size) {
        await this.load((this.query = new URLSearchParams()));
      }
      this.alert.show(problem, !isBadAddress && button('Try again', () => this.visit(query, false)));
    }
  }

  private get moves(): string[] {
    return this.query.get('moves')?.split(',').filter(Boolean) ?? [];
  }

  private get ply(): number {
    return Math.min(Number(this.query.get('ply') ?? Infinity), this.moves.length);
  }

  private visit(query: URLSearchParams, keepInHistory: boolean): void {
    history[keepInHistory ? 'pushState' : 'replaceState'](null, '', address(query));
    this.update(query);
  }

  /** Changes the address. An empty value removes its parameter. */
  private go(changes: Record<string, string>, keepInHistory = true): void {
    const query = new URLSearchParams(this.query);
    for (const [name, value] of Object.entries(changes)) {
      if (value) query.set(name, value);
      else query.delete(name);
    }
    if (query.toString() !== this.query.toString()) this.visit(query, keepInHistory);
  }

  private goTo(ply: number): void {
    this.go({ ply: ply < this.moves.length ? String(Math.max(ply, 0)) : '' }, false);
  }

  private play(uci: string): void {
    if (this.moves[this.ply] === uci) return this.goTo(this.ply + 1);
    this.go({ moves: [...this.moves.slice(0, this.ply), uci].join(), ply: '' });
  }

  private show(query: URLSearchParams, explored: Explored): void {
    const step = explored.steps[explored.ply];
    if (!step) return;
    this.shown = [query, explored];
    this.board.show(step, explored.legal);
    this.fen.value = step.fen;
    for (const filter of this.filters) choose(filter, explored.chosen[filter.name] ?? '');
    this.player.show(query);
    this.map.narrow(explored.chosen, query.has('player'));
    this.games.show(query, explored.book ? [explored.book, ...explored.beside] : []);
    showMoves(this.line, explored.steps, explored.ply, ply => this.goTo(ply));
    const ignored = explored.ignored.map(filter => el('p.caveat', {}, `No table has ${filter}, so that is ignored.`));
    const hadFocus = this.book.contains(document.activeElement);
    fill(this.book, ...ignored, ...this.describe(query, explored, turnOf(step)));
    if (hadFocus) (this.book.querySelector<HTMLElement>('.moves button') ?? this.book).focus({ preventScroll: true });
  }

  private describe(query: URLSearchParams, { book, beside, opening }: Explored, mover: 'white' | 'black'): Child[] {
    const name = opening ? `${opening.eco} ${opening.name}` : '';
    if (!book) {
      return [
        el('h2', {}, name || 'Book'),
        ...missing('No book yet. Count the positions of an archive', 'book', this.info),
      ];
    }
    const enliven: Enliven = (row, uci) => {
      row.onclick = event => {
        // The second click of two lands on a move of the position before, or on one that has only just appeared.
        const isSecond = event.detail > 1 || query !== this.query;
        if (!isSecond && !(event.target instanceof HTMLAnchorElement)) this.play(uci);
      };
      row.onpointerenter = () => this.board.pointAt(uci);
      row.onpointerleave = () => this.board.pointAt(null);
      return row;
    };
    const hint =
      !this.info.keeps_games &&
      el('small', {}, 'A book made with --keep-games also lists its games, and filters by player.');
    if (!beside.length) return [...oneBook(name || book.name, book, enliven), hint];
    return sideBySide(name || 'Books', [book, ...beside], mover, enliven);
  }
}
