// Taking seats, and remembering them. A seat belongs to one tab, so that two tabs can play each other. The browser
// lists all of its tabs' seats, so that a game can be found again after its tab is closed.

import { COLORS, type Game, type Seat, type Ticket, ask, hasStatus, kindOf } from './api';
import { Stored } from './storage';

const KEPT = 20;

const inTab = new Stored<Ticket[]>('sessionStorage', 'tickets', []);
const inBrowser = new Stored<Ticket[]>('localStorage', 'tickets', []);
export const ownName = new Stored('localStorage', 'name', '');

/** The code in whatever was typed or pasted: a code or a link, with any stray spaces, dots and slashes. */
export function codeIn(text: string): string {
  const tail = text.split('game/').pop() ?? '';
  return (tail.split(/[?&]/)[0] ?? '').replace(/%[\da-f]{2}|[^a-z\d]/gi, '').toUpperCase();
}

/** Makes this the tab's seat in its game. */
export function hold(ticket: Ticket): void {
  inTab.set([ticket, ...inTab.get().filter(other => other.code !== ticket.code)].slice(0, KEPT));
  inBrowser.set([ticket, ...inBrowser.get().filter(other => other.token !== ticket.token)].slice(0, KEPT));
}

function isFor(game: Game): (ticket: Ticket) => boolean {
  return ticket => ticket.code === game.code && ticket.started === game.started;
}

/** The seats that any tab has taken in a game. */
export function browserTickets(game: Game): Ticket[] {
  return inBrowser.get().filter(isFor(game));
}

/** This tab's seat. Between friends, a new tab must choose one. */
export function ticketFor(game: Game): Ticket | undefined {
  const [own, shared] = [inTab.get().find(isFor(game)), browserTickets(game)];
  // Otherwise there is one ticket, and the browser's copy says whether any tab has paused the game.
  return kindOf(game) === 'friend' ? own : (shared[0] ?? own);
}

/** The browser's seats in games that are not over, the latest first. Those of lost games are forgotten. */
export async function gamesInProgress(): Promise<[Ticket, Game][]> {
  const found: [Ticket, Game][] = [];
  for (const ticket of inBrowser.get()) {
    try {
      const game = await ask<Game>(`games/${ticket.code}`);
      if (isFor(game)(ticket) && !game.outcome) found.push([ticket, game]);
    } catch (problem) {
      if (!hasStatus(problem, 404)) break;
      inBrowser.set(inBrowser.get().filter(other => other.token !== ticket.token));
    }
  }
  return found;
}

export function ownSeat(): Seat {
  return { kind: 'person', name: ownName.get() };
}

export async function startGame(white: Seat, black: Seat): Promise<void> {
  const ticket = await ask<Ticket>('games', { white, black });
  hold(ticket);
  location.hash = `#/game/${ticket.code}`;
}

export async function join(code: string): Promise<void> {
  hold(await ask<Ticket>(`games/${code}/join`, { name: ownName.get() }));
}

/** Sets up a game that the server has lost, under its old code. The second of two friends to do so joins the first. */
export async function revive(game: Game, ticket: Ticket): Promise<void> {
  const [white, black] = COLORS.map((color): Seat => {
    const seat = game.seats[color];
    return seat.kind === 'player' || color === ticket.color ? seat : { kind: 'open' };
  });
  const moves = game.steps.flatMap(step => step.uci ?? []).join();
  try {
    hold({ ...(await ask<Ticket>('games', { white, black, moves, code: game.code })), paused: ticket.paused });
  } catch (problem) {
    if (!hasStatus(problem, 409)) throw problem;
    if (kindOf(game) === 'friend') await join(game.code);
  }
}
