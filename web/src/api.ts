// The server's JSON, and the one way to ask for it.

import type { Color, Key } from '@lichess-org/chessground/types';

export interface Results {
  white: number;
  draws: number;
  black: number;
}

/** A position, with the move that led to it unless it is the first. */
export interface Step {
  uci: string | null;
  san: string | null;
  fen: string;
  check: boolean;
}

export interface BookMove extends Results {
  uci: string;
  san: string;
  mean_rating: number | null;
  example: { label: string; link: string | null } | null;
}

export interface BookAnswer extends Results {
  in_book: boolean;
  opening: { eco: string | null; name: string | null } | null;
  moves: BookMove[];
}

export interface Explored {
  steps: Step[];
  ply: number;
  legal: string[];
  /** Who stands on each square, by the name that `chessland heatmap` takes. */
  pieces: Partial<Record<Key, string>>;
  book: BookAnswer | null;
}

export interface PlayerInfo {
  name: string;
  family: string;
  about: string;
}

export interface Info {
  /** What to add to a command so that it writes where this server reads. */
  out_flag: string;
  book: {
    source: string;
    min_games: number;
    max_ply: number | null;
    lower_bounds: boolean;
    slices: [string, string[]][];
  } | null;
  metrics: string[];
  report: boolean;
  players: PlayerInfo[];
}

/** What a player had in mind when it chose a move. */
export interface Mind {
  player: string;
  /** The number of plies played before it. */
  ply: number;
  scores: { uci: string; san: string; score: number; label: string }[];
  guess: string | null;
  mistakes: string[];
  line: string | null;
  note: string | null;
}

export type Seat = { kind: 'open' } | { kind: 'person' } | { kind: 'player'; name: string };

export interface Game {
  code: string;
  version: number;
  seats: Record<Color, Seat>;
  steps: Step[];
  legal: string[];
  outcome: { result: string; reason: string } | null;
  draw_offer: Color | null;
  minds: Record<Color, Mind | null>;
}

/** The right to act in a game: for a colour, or with none, to make its two players move. */
export interface Ticket {
  code: string;
  token: string;
  color: Color | null;
}

/** The server refused, or with status 0, could not be reached. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** A GET, or a POST if there is a body. */
export async function ask<T>(path: string, body?: object, signal?: AbortSignal): Promise<T> {
  const post = body && { method: 'POST', body: JSON.stringify(body), headers: { 'Content-Type': 'application/json' } };
  let response: Response, answer: unknown;
  try {
    response = await fetch(`api/${path}`, { ...post, signal });
    answer = await response.json();
  } catch {
    throw new Refusal('The server does not answer. Is `chessland serve` still running?', 0);
  }
  if (!response.ok) throw new Refusal((answer as { error: string }).error, response.status);
  return answer as T;
}

export function turnOf(step: Step): Color {
  return step.fen.split(' ')[1] === 'b' ? 'black' : 'white';
}
