// The explorer: a line of moves, what the book knows of its position, and a piece's map.

import type { Key } from '@lichess-org/chessground/types';
import { type BookAnswer, type BookMove, type Explored, type Info, ask } from './api';
import { Board } from './board';
import { type Child, el, fill, grouped } from './dom';
import { type MapView, legend, tiles } from './maps';
import { Alert, type View, button, card, moveList, resultBar, revealCurrent, select, stepper, total } from './widgets';

const METRICS: Record<string, string> = {
  survival: 'Odds by square',
  dies: 'Where it dies',
  survives: 'Where it survives',
  ends: 'Where it ends',
  danger: 'Danger per ply',
  paper: "The paper's style",
};

export class Explorer implements View {
  readonly element: HTMLElement;
  private readonly board = new Board();
  private readonly alert = new Alert();
  private readonly book = el('div.book');
  private readonly line = el('div.line');
  private readonly mapNotes = el('div.map-notes');
  private readonly fen = el('input.fen', { readOnly: true, ariaLabel: 'FEN of this position' });
  private readonly metric: HTMLSelectElement;
  private readonly filters: HTMLSelectElement[];
  /** The address's query, which is the whole state but for the map. */
  private query = new URLSearchParams();
  private explored?: Explored;
  private mapped?: string;

  constructor(
    private readonly info: Info,
    signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => this.board.destroy());
    this.board.onMove = uci => {
      void this.showMap(undefined);
      this.play(uci);
    };
    this.board.onClick = square => this.clicked(square);
    this.fen.onfocus = () => this.fen.select();

    const metrics = Object.entries(METRICS).filter(([metric]) => info.metrics.includes(metric));
    this.metric = select('map', [...metrics, ['', 'No map']]);
    this.metric.onchange = () => void this.showMap(this.mapped);
    this.filters = (info.book?.slices ?? []).map(([key, labels]) => {
      const filter = select(key, [['', `Any ${key}`], ...labels.map((label): [string, string] => [label, label])]);
      filter.onchange = () => this.go({ [key]: filter.value });
      return filter;
    });

    const controls = stepper(
      plies => this.goTo(this.ply + plies),
      () => this.board.flip(),
      signal,
    );
    const maps = metrics.length
      ? card(null, el('div.heading', {}, el('h2', {}, 'Survival map'), this.metric), this.mapNotes)
      : card('Survival map', ...this.missing('No survival maps yet. Count the fates of an archive', 'fates'));
    this.element = el(
      'div.layout',
      {},
      el('div.stage', {}, this.board.element, controls, this.line),
      el(
        'div.panel',
        {},
        this.alert.element,
        card(null, el('div.row', {}, ...this.filters), this.book),
        maps,
        this.paste(),
      ),
    );
    void this.showMap(undefined);
  }

  update(query: URLSearchParams): void {
    this.query = query;
    for (const filter of this.filters) filter.value = query.get(filter.name) ?? '';
    void this.load(query);
  }

  private async load(query: URLSearchParams): Promise<void> {
    try {
      const explored = await ask<Explored>(`explore?${query.toString()}`);
      if (query !== this.query) return;
      this.alert.clear();
      this.show(explored);
    } catch (problem) {
      if (query !== this.query) return;
      // A bad address still gets a board to go on from.
      this.query = new URLSearchParams();
      if (query.size) await this.load(this.query);
      this.board.restore();
      this.alert.show(problem);
    }
  }

  private get moves(): string[] {
    return this.query.get('moves')?.split(',').filter(Boolean) ?? [];
  }

  private get ply(): number {
    return Number(this.query.get('ply') ?? this.moves.length);
  }

  /** Changes the address. An empty value removes its parameter. */
  private go(changes: Record<string, string>, keepInHistory = true): void {
    const query = new URLSearchParams(this.query);
    for (const [name, value] of Object.entries(changes)) {
      if (value) query.set(name, value);
      else query.delete(name);
    }
    const address = `#/explore${query.size ? '?' : ''}${query.toString().replaceAll('%2C', ',').replaceAll('%2F', '/')}`;
    history[keepInHistory ? 'pushState' : 'replaceState'](null, '', address);
    this.update(query);
  }

  private goTo(ply: number): void {
    this.go({ ply: ply < this.moves.length ? String(Math.max(ply, 0)) : '' }, false);
  }

  private play(uci: string): void {
    if (this.moves[this.ply] === uci) return this.goTo(this.ply + 1);
    this.go({ moves: [...this.moves.slice(0, this.ply), uci].join(), ply: '' });
  }

  private show(explored: Explored): void {
    const step = explored.steps[explored.ply];
    if (!step) return;
    this.explored = explored;
    this.board.show(step, explored.legal);
    this.fen.value = step.fen;
    fill(this.line, ...moveList(explored.steps, explored.ply, ply => this.goTo(ply)));
    revealCurrent(this.line);
    fill(this.book, ...this.describe(explored.book, explored.ply === 0 && !this.query.has('fen')));
  }

  private describe(book: BookAnswer | null, isStart: boolean): Child[] {
    if (!book || !this.info.book) {
      return [el('h2', {}, 'Book'), ...this.missing('No book yet. Count the positions of an archive', 'book')];
    }
    const { source, min_games, max_ply, lower_bounds } = this.info.book;
    const games = total(book);
    const opening = [book.opening?.eco, book.opening?.name].filter(Boolean).join(' ');
    const count = el('span.total', {}, `${grouped(games)} game${games === 1 ? '' : 's'}`);
    const heading = el('div.heading', {}, el('h2', {}, opening || (isStart && source) || 'Book'), games > 0 && count);
    if (!games) {
      const depth = max_ply === null ? '' : ` within ${max_ply} plies`;
      const few = min_games > 1 ? `Fewer than ${min_games} games` : 'No game';
      const absent = lower_bounds
        ? 'Not in the book. It was merged from pruned ones, so games may still have reached this position.'
        : `${few} reached this position${depth}.`;
      const why = book.in_book ? 'No game of these slices reached this position.' : absent;
      return [heading, el('p.lead', {}, why)];
    }
    const ended = games - book.moves.reduce((sum, move) => sum + total(move), 0);
    const head = ['Move', 'Games', '', 'White / draw / Black', 'Rating', 'Example'].map(name => el('th', {}, name));
    const rows = book.moves.map(move => this.row(move, games));
    return [
      heading,
      resultBar(book),
      rows.length > 0 &&
        el('div.moves', {}, el('table', {}, el('thead', {}, el('tr', {}, ...head)), el('tbody', {}, ...rows))),
      ended > 0 && el('p.lead', {}, `${grouped(ended)} of them ${max_ply === null ? 'ended' : 'stop'} here.`),
    ];
  }

  private row(move: BookMove, games: number): HTMLElement {
    const share = (100 * total(move)) / games;
    const label = move.example?.label ?? '';
    const example = move.example?.link
      ? el('a', { href: move.example.link, target: '_blank', rel: 'noreferrer', title: label }, 'game ↗')
      : el('small', { title: label }, label);
    const row = el(
      'tr',
      {},
      el('td', {}, el('button', {}, move.san)),
      el('td.games', {}, grouped(total(move))),
      el('td', {}, el('small', {}, share < 1 ? '<1%' : `${Math.round(share)}%`)),
      el('td', {}, resultBar(move)),
      el('td', {}, el('small', {}, move.mean_rating?.toString())),
      el('td', {}, example),
    );
    // A second click that comes before the answer would name a move of the position before.
    const query = this.query;
    row.onclick = event => event.target instanceof HTMLAnchorElement || query !== this.query || this.play(move.uci);
    row.onpointerenter = () => this.board.pointAt(move.uci);
    row.onpointerleave = () => this.board.pointAt(null);
    return row;
  }

  private missing(text: string, command: string): HTMLElement[] {
    return [
      el('p.lead', {}, `${text}, then reload this page:`),
      el('code', {}, `chessland ${command} games.pgn.zst${this.info.out_flag}`),
    ];
  }

  private paste(): HTMLElement {
    const text = el('textarea', { rows: 2, placeholder: 'Paste a FEN, a PGN or some moves', ariaLabel: 'FEN or PGN' });
    const load = (): void => {
      ask<{ fen: string | null; moves: string[] }>('read', { text: text.value }).then(
        ({ fen, moves }) => {
          text.value = '';
          this.go({ fen: fen ?? '', moves: moves.join(), ply: '' });
        },
        problem => alert.show(problem),
      );
    };
    const alert = new Alert();
    text.oninput = () => alert.clear();
    return card('Position', this.fen, el('div.row', {}, text, button('Load', load)), alert.element);
  }

  private clicked(square: Key): void {
    const piece = this.explored?.pieces[square];
    void this.showMap(piece === this.mapped ? undefined : piece);
  }

  private async showMap(piece: string | undefined): Promise<void> {
    const metric = this.metric.value;
    this.mapped = piece;
    if (!piece || !metric) {
      this.board.lay([]);
      return fill(this.mapNotes, metric && el('p.lead', {}, 'Click a piece to lay its map over the board.'));
    }
    try {
      const map = await ask<MapView>(`map?piece=${piece}&metric=${metric}`);
      if (piece !== this.mapped || metric !== this.metric.value) return;
      this.board.lay(tiles(map, piece));
      const name = el('h3', {}, map.title.split(':')[0], el('small', {}, ` ${map.verdict}`));
      fill(this.mapNotes, name, el('p.lead', {}, map.meaning), legend(map));
    } catch (problem) {
      this.alert.show(problem);
    }
  }
}
