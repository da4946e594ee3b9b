// Watches a scan on the server, with its progress and a way to cancel it.

import { ask } from './api';
import { el, fill } from './dom';
import { sleep } from './live';
import { button, countOf } from './widgets';

const POLL_MS = 150;

interface State {
  progress?: { share: number | null; games: number };
  failure?: string;
}

/** The jobs that have ended well, by what was asked, so that going back to an answer does not scan again. */
const finished = new Map<string, string>();

export function forgetJobs(): void {
  finished.clear();
}

/** Starts a job and shows its progress in `place` until it ends. The signal cancels it. */
export async function runJob<T>(
  path: string,
  body: object,
  place: HTMLElement,
  signal: AbortSignal,
): Promise<[id: string, result: T]> {
  const key = path + JSON.stringify(body);
  const known = finished.get(key);
  const remembered = known && (await ask<T>(`questions/${known}`).catch(() => undefined));
  if (remembered) return [known, remembered];

  const { id } = await ask<{ id: string }>(path, body);
  // A beacon is sent even by a page that is closing.
  const cancel = (): void => void navigator.sendBeacon(`api/questions/${id}/cancel`);
  const [bar, count] = [el('progress'), el('small')];
  if (!signal.aborted) fill(place, el('div.progress', {}, bar, count, button('Cancel', cancel)));
  window.addEventListener('pagehide', cancel);
  try {
    while (!signal.aborted) {
      const state = await ask<State & T>(`questions/${id}`);
      if (state.failure !== undefined) throw new Error(state.failure);
      if (!state.progress) {
        finished.set(key, id);
        return [id, state];
      }
      if (state.progress.share !== null) bar.value = state.progress.share;
      fill(count, `${countOf(state.progress.games, 'game')} read`);
      await sleep(POLL_MS);
    }
    cancel();
    throw new Error('cancelled');
  } finally {
    window.removeEventListener('pagehide', cancel);
  }
}
