// Shows a heatmap that the Rust side has worked out (src/draw/map_view.rs).

import { el, grouped, styled } from './dom';

type Tile = [status: string, label: string, background: string, dark: number, count: number, total: number];

export interface MapView {
  title: string;
  meaning: string;
  verdict: string;
  unit: string;
  wording: [string, string];
  gradient: string[];
  ticks: [number, string][];
  key: [string, string][];
  tiles: Tile[];
}

export function squareName(index: number): string {
  return 'abcdefgh'.charAt(index % 8) + String((index >> 3) + 1);
}

/** The 64 squares as they are read from White's side. */
export function tiles(map: MapView, home: string): HTMLElement[] {
  const squares = map.tiles.map(([status, label, background, dark, count, total], index) => {
    const name = squareName(index);
    const counts = `${grouped(count)} ${map.wording[0]} ${grouped(total)} ${map.wording[1]}`;
    const title = `${name}: ${label ? counts : (map.key.find(([kind]) => kind === status)?.[1] ?? '')}`;
    const shade = background && (dark ? 'on-dark' : 'on-light');
    const text = label && el('span', {}, status === 'too-few' ? label : label + map.unit);
    const tile = el(`div.tile.${status}.${shade}.${name === home ? 'home' : ''}`, { title }, text);
    tile.dataset.square = name;
    return styled(tile, { backgroundColor: background });
  });
  return [7, 6, 5, 4, 3, 2, 1, 0].flatMap(rank => squares.slice(8 * rank, 8 * rank + 8));
}

export function legend(map: MapView): HTMLElement {
  const ticks = map.ticks.map(([place, name]) => styled(el('span', {}, name), { left: `${100 * place}%` }));
  const best: [string, string][] = map.tiles.some(([status]) => status === 'best') ? [['best', 'best four']] : [];
  const key = [['home', 'home'], ...best, ...map.key].map(([status, text]) =>
    el('span', {}, el(`i.tile.${status}`, {}, el('span', {}, status === 'best' ? '88' : '')), text),
  );
  return el(
    'div.legend',
    {},
    styled(el('div.gradient'), { background: `linear-gradient(to right, ${map.gradient.join()})` }),
    el('div.ticks', {}, ...ticks),
    el('div.key', {}, ...key),
  );
}
