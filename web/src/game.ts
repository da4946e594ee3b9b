// A game on the server, as one of its seats or an onlooker sees it.

import type { Color } from '@lichess-org/chessground/types';
import { type Game, Refusal, type Ticket, ask, turnOf } from './api';
import { Board } from './board';
import { type Child, el, fill } from './dom';
import { startGame } from './lobby';
import { showMind } from './mind';
import { keep, ticketFor } from './tickets';
import { Alert, type View, button, card, moveList, revealCurrent, select, stepper } from './widgets';

const NAMES = { white: 'White', black: 'Black' };
const RETRY_MS = 1000;

function sleep(milliseconds: number): Promise<void> {
  return new Promise(resolve => setTimeout(resolve, milliseconds));
}

export class GameView implements View {
  readonly element = el('div.layout');
  private readonly board = new Board();
  private readonly alert = new Alert();
  private readonly above = el('p.seat');
  private readonly below = el('p.seat');
  private readonly status = el('h2.status', { role: 'status' });
  private readonly invitation = el('div.invitation');
  private readonly actions = el('div.row');
  private readonly line = el('div.line');
  private readonly minds = el('div.panel.minds');
  private readonly pace = select('pace', [
    ['700', 'Steady'],
    ['2000', 'Slow'],
    ['0', 'Fast'],
  ]);
  private ticket?: Ticket;
  private game?: Game;
  /** An earlier position that is being looked at. */
  private browsing?: number;
  private paused = false;
  private prompting = false;

  constructor(
    private readonly code: string,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => this.board.destroy());
    this.ticket = ticketFor(code);
    this.board.turnTo(this.ticket?.color ?? 'white');
    this.board.onMove = uci => void this.act('move', { uci });
    const flip = (): void => {
      this.board.flip();
      this.render();
    };
    const controls = stepper(plies => this.browse((this.browsing ?? this.last) + plies), flip, signal);
    const summary = card(null, this.status, this.invitation, this.line, this.actions);
    fill(
      this.element,
      el('div.stage', {}, this.above, this.board.element, this.below, controls),
      el('div.panel', {}, this.alert.element, summary, this.minds),
    );
    void this.follow();
  }

  private get last(): number {
    return (this.game?.steps.length ?? 1) - 1;
  }

  private get turn(): Color {
    const step = this.game?.steps.at(-1);
    return step ? turnOf(step) : 'white';
  }

  /** Each request waits on the server until the game changes, so a dropped one is simply made again. */
  private async follow(): Promise<void> {
    let lost = false;
    while (!this.signal.aborted) {
      try {
        const after: string = this.game && !lost ? `?after=${this.game.version}` : '';
        this.accept(await ask<Game>(`games/${this.code}${after}`, undefined, this.signal));
        if (lost) this.alert.clear();
        lost = false;
        void this.prompt();
      } catch (problem) {
        if (problem instanceof Refusal && problem.status === 404) return this.gone(problem);
        lost = true;
        this.alert.show('The connection is lost. Trying again…');
        await sleep(RETRY_MS);
      }
    }
  }

  private gone(problem: Refusal): void {
    this.alert.show(problem);
    if (this.game) return;
    this.element.className = 'lobby';
    fill(this.element, card('No such game', this.alert.element, el('a', { href: '#/play' }, 'Start a new one')));
  }

  private accept(game: Game): void {
    if (this.signal.aborted || (this.game && game.version <= this.game.version)) return;
    this.game = game;
    if (this.ticket?.color || (this.browsing ?? 0) >= this.last) this.browsing = undefined;
    this.render();
  }

  private async act(action: string, body: object = {}): Promise<boolean> {
    try {
      this.accept(await ask<Game>(`games/${this.code}/${action}`, { ...body, token: this.ticket?.token }));
      this.alert.clear();
      return true;
    } catch (problem) {
      // The game moved on meanwhile, as when a move is taken back while the player thinks.
      if (action === 'advance' && problem instanceof Refusal && problem.status === 409) {
        await sleep(RETRY_MS);
        return true;
      }
      this.alert.show(problem);
      this.board.restore();
      return false;
    }
  }

  /** Players move only when asked, so a closed page costs the server nothing. */
  private async prompt(): Promise<void> {
    const due = (): boolean =>
      !!this.ticket &&
      !this.signal.aborted &&
      !this.paused &&
      !this.game?.outcome &&
      this.game?.seats[this.turn].kind === 'player';
    if (this.prompting) return;
    this.prompting = true;
    while (due()) {
      await sleep(this.ticket?.color ? 250 : Number(this.pace.value));
      if (due() && !(await this.act('advance'))) await sleep(3 * RETRY_MS);
    }
    this.prompting = false;
  }

  private browse(ply: number): void {
    this.browsing = ply < this.last ? Math.max(ply, 0) : undefined;
    this.render();
  }

  private render(): void {
    const { game, board } = this;
    const ply = this.browsing ?? this.last;
    const step = game?.steps[ply];
    if (!game || !step) return;
    board.show(step, this.browsing === undefined && this.ticket?.color === this.turn ? game.legal : []);
    this.renderSeat(this.below, game, board.orientation);
    this.renderSeat(this.above, game, board.orientation === 'white' ? 'black' : 'white');
    fill(this.status, this.describe(game));
    fill(this.invitation, ...this.invite(game));
    fill(this.line, ...moveList(game.steps, ply, ply => this.browse(ply)));
    revealCurrent(this.line);
    this.renderActions(game, ply);
    fill(this.minds);
    for (const mind of [game.minds.white, game.minds.black])
      if (mind) showMind(this.minds, game, mind, board.orientation);
  }

  private renderSeat(label: HTMLElement, game: Game, color: Color): void {
    const seat = game.seats[color];
    const person = this.ticket?.color === color ? 'You' : this.ticket ? 'Your friend' : NAMES[color];
    const name = seat.kind === 'player' ? seat.name : seat.kind === 'open' ? 'An empty seat' : person;
    label.classList.toggle('to-move', !game.outcome && this.turn === color);
    fill(label, el(`i.${color}`), name);
  }

  private describe({ outcome, seats, draw_offer }: Game): string {
    if (outcome) {
      const verdict = { '1-0': 'White wins', '0-1': 'Black wins' }[outcome.result] ?? 'Draw';
      return `${verdict} by ${outcome.reason}`;
    }
    const seat = seats[this.turn];
    if (seats.white.kind === 'open' || seats.black.kind === 'open') return 'Waiting for a second player';
    if (draw_offer) return `${NAMES[draw_offer]} offers a draw`;
    if (this.paused) return 'Paused';
    if (seat.kind === 'player') return `${seat.name} to move`;
    return this.ticket?.color === this.turn ? 'Your move' : `${NAMES[this.turn]} to move`;
  }

  private invite({ seats, code, outcome }: Game): Child[] {
    const open = (['white', 'black'] as const).find(color => seats[color].kind === 'open');
    if (!open || outcome) return [];
    if (!this.ticket) return [el('button.primary', { onclick: () => void this.join() }, `Play as ${NAMES[open]}`)];
    const link = el('input.fen', { readOnly: true, value: location.href, ariaLabel: 'Link to this game' });
    link.onfocus = () => link.select();
    const isLocal = ['localhost', '127.0.0.1', '[::1]'].includes(location.hostname);
    return [
      el('p.lead', {}, 'Pass on this code, or the link.'),
      el('p.code', {}, code),
      link,
      isLocal &&
        el('small', {}, 'For a friend on another machine, serve with --listen 0.0.0.0 and use this one’s address.'),
    ];
  }

  private async join(): Promise<void> {
    try {
      this.ticket = await ask<Ticket>(`games/${this.code}/join`, {});
      keep(this.ticket);
      this.board.turnTo(this.ticket.color ?? 'white');
      this.render();
    } catch (problem) {
      this.alert.show(problem);
    }
  }

  private renderActions(game: Game, ply: number): void {
    const { seats, outcome } = game;
    const kinds = [seats.white.kind, seats.black.kind];
    const color = this.ticket?.color;
    const [playing, watching] = [color && !outcome && !kinds.includes('open'), color === null && !outcome];
    const action = (label: string, name: string): HTMLButtonElement => button(label, () => void this.act(name));
    const pause = (): void => {
      this.paused = !this.paused;
      this.render();
      void this.prompt();
    };
    const again = (): void => void startGame(seats.white, seats.black).catch(problem => this.alert.show(problem));
    const actions = [
      color && kinds.includes('player') && this.last > (color === 'white' ? 0 : 1) && action('Take back', 'take-back'),
      playing &&
        !kinds.includes('player') &&
        game.draw_offer !== color &&
        action(game.draw_offer ? 'Accept the draw' : 'Offer a draw', 'draw'),
      playing && action('Resign', 'resign'),
      watching && button(this.paused ? 'Resume' : 'Pause', pause),
      watching && this.paused && action('One move', 'advance'),
      watching && this.pace,
      outcome && this.ticket && kinds.includes('player') && button('Play again', again),
      el('a.button', { href: `api/games/${game.code}/pgn`, download: `chessland-${game.code}.pgn` }, 'Download PGN'),
      el('a.button.explore', {}, 'Explore'),
    ].filter(child => !!child);
    // Rebuilding the row at every move would swallow clicks, and close the open list of paces.
    if (actions.map(child => child.textContent).join('') !== this.actions.textContent) fill(this.actions, ...actions);
    const moves = game.steps.slice(1, ply + 1).map(step => step.uci);
    this.actions.querySelector('.explore')?.setAttribute('href', `#/explore?moves=${moves.join()}`);
  }
}
