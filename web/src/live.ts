// Follows a game on the server. It takes a WebSocket, because a browser has only six ordinary connections to a
// server, and tabs that waited on those would hold up each other's moves.

import { type Game, ask, hasStatus } from './api';

const RETRY_MS = 500;
/** The server repeats the game every 25 s, so a longer silence is a dead connection. */
const SILENCE_MS = 60_000;

export function sleep(milliseconds: number): Promise<void> {
  return new Promise(resolve => setTimeout(resolve, milliseconds));
}

/** Tells of each state of the game and of each failure to connect, until the game is gone or the signal stops it. */
export async function follow(
  code: string,
  signal: AbortSignal,
  onGame: (game: Game) => void,
  onLost: () => void,
): Promise<'gone' | 'stopped'> {
  while (!signal.aborted) {
    try {
      // A socket that fails does not say why, and this request does.
      onGame(await ask<Game>(`games/${code}`, undefined, signal));
      await listen(code, signal, onGame);
    } catch (problem) {
      if (hasStatus(problem, 404)) return 'gone';
      if (!signal.aborted) onLost();
    }
    await sleep(RETRY_MS);
  }
  return 'stopped';
}

function listen(code: string, signal: AbortSignal, onGame: (game: Game) => void): Promise<void> {
  const socket = new WebSocket(new URL(`api/games/${code}/live`, location.href).href.replace(/^http/, 'ws'));
  return new Promise(resolve => {
    const listening = new AbortController();
    const end = (): void => {
      clearTimeout(silence);
      listening.abort();
      socket.close();
      resolve();
    };
    let silence = setTimeout(end, SILENCE_MS);
    const hear = (event: MessageEvent<string>): void => {
      clearTimeout(silence);
      silence = setTimeout(end, SILENCE_MS);
      onGame(JSON.parse(event.data) as Game);
    };
    socket.addEventListener('message', hear, listening);
    socket.addEventListener('close', end, listening);
    window.addEventListener('offline', end, listening);
    signal.addEventListener('abort', end, listening);
  });
}
