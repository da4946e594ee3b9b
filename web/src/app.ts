// Shows the view that the address names.

import { type Info, ask } from './api';
import { el, fill } from './dom';
import { Explorer } from './explore';
import { GameView } from './game';
import { friendLobby, playLobby, watchLobby } from './lobby';
import { Alert, type View, card } from './widgets';

function open(path: string, info: Info, signal: AbortSignal): View {
  const code = /^game\/(\w+)$/.exec(path)?.[1];
  if (code) return new GameView(code.toUpperCase(), signal);
  if (path === 'play') return playLobby(info);
  if (path === 'watch') return watchLobby(info);
  if (path === 'friend') return friendLobby();
  return new Explorer(info, signal);
}

function start(main: HTMLElement, info: Info): void {
  let shown: { path: string; view: View; stop: AbortController } | undefined;
  const route = (): void => {
    const [, name, query] = /^#\/([^?]*)\??(.*)$/.exec(location.hash) ?? [];
    const path = name || 'explore';
    if (shown?.path !== path) {
      shown?.stop.abort();
      const stop = new AbortController();
      shown = { path, view: open(path, info, stop.signal), stop };
      fill(main, shown.view.element);
    }
    shown.view.update?.(new URLSearchParams(query));
    for (const link of document.querySelectorAll<HTMLAnchorElement>('nav a')) {
      link.ariaCurrent = link.hash === `#/${path}` ? 'page' : null;
    }
  };
  document.getElementById('report')?.toggleAttribute('hidden', !info.report);
  window.addEventListener('hashchange', route);
  route();
}

const main = document.body.appendChild(el('main'));
ask<Info>('info').then(
  info => start(main, info),
  problem => {
    const alert = new Alert();
    alert.show(problem);
    fill(main, el('div.lobby', {}, card('Something is wrong', alert.element)));
  },
);
