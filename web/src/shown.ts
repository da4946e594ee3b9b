// The games that this tab has shown, so that they outlive both a reload and the server.

import type { Game } from './api';
import { Stored } from './storage';

const KEPT = 20;

/** The latest first. */
const codes = new Stored<string[]>('sessionStorage', 'games', []);

function stored(code: string): Stored<Game | null> {
  return new Stored<Game | null>('sessionStorage', `game.${code}`, null);
}

export function remember(game: Game): void {
  const all = [game.code, ...codes.get().filter(code => code !== game.code)];
  for (const code of all.splice(KEPT)) stored(code).remove();
  codes.set(all);
  stored(game.code).set(game);
}

export function recall(code: string): Game | undefined {
  return stored(code).get() ?? undefined;
}
