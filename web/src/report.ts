// The one interactive part of the report: pick a piece and a metric, and see that map.

import { el, fill } from './dom';
import { type MapView, legend, tiles } from './maps';

function all<E extends HTMLElement | SVGElement = HTMLElement>(selector: string): E[] {
  return [...document.querySelectorAll<E>(selector)];
}

function board(map: MapView, piece: string): HTMLElement[] {
  const readout = el('p.readout', {}, 'Point at a square for its counts.');
  const squares = tiles(map, piece);
  for (const square of squares) square.onpointerenter = () => fill(readout, square.title);
  const labels = (names: string): HTMLElement[] => [...names].map(name => el('span', {}, name));
  return [
    el('h3', {}, map.title),
    el('p.lead', {}, map.meaning),
    el(
      'div.framed',
      {},
      el('div.ranks', {}, ...labels('87654321')),
      el('div.tiles', {}, ...squares),
      el('div.files', {}, ...labels('abcdefgh')),
    ),
    legend(map),
    readout,
  ];
}

function start(maps: Record<string, MapView[]>, target: HTMLElement): void {
  const metrics = all('[data-metric]');
  const choices = all<HTMLElement | SVGElement>('[data-piece]');
  let [piece, metric] = ['g1', 0];

  const show = (): void => {
    const map = maps[piece]?.[metric];
    if (!map) return;
    fill(target, ...board(map, piece));
    for (const choice of choices) choice.classList.toggle('picked', choice.dataset.piece === piece);
    for (const button of all('.picker button')) button.ariaPressed = String(button.dataset.piece === piece);
    for (const facts of all('[data-facts]')) facts.hidden = facts.dataset.facts !== piece;
    for (const name of all('#picked')) fill(name, map.title.split(':')[0]);
    // SVG has no z-index: the last line drawn is on top.
    for (const line of all<SVGElement>('.line.picked')) line.parentNode?.append(line);
    metrics.forEach((button, index) => (button.ariaPressed = String(index === metric)));
  };

  for (const choice of choices) {
    choice.onclick = () => {
      piece = choice.dataset.piece ?? piece;
      show();
    };
  }
  metrics.forEach((button, index) => {
    button.onclick = () => {
      metric = index;
      show();
    };
  });
  show();
}

const [data, target] = [document.getElementById('map-data'), document.getElementById('map')];
if (data && target) start(JSON.parse(data.textContent) as Record<string, MapView[]>, target);
