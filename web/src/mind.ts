// What a player had in mind: its scores for the moves, the board that it guessed, or the line that it expects.

import type { Color } from '@lichess-org/chessground/types';
import type { Game, Mind } from './api';
import { diagram } from './board';
import { el, styled } from './dom';
import { card } from './widgets';

function scoreTable({ scores, more }: Mind, played: string | null | undefined): HTMLElement {
  const rows = scores.map(({ uci, san, bar, label }) => {
    const meter = el('span.meter', {}, styled(el('i'), { width: `${4 + 96 * bar}%` }));
    return el(`div.score.${uci === played ? 'played' : ''}`, {}, el('span', {}, san), meter, el('small', {}, label));
  });
  return el('div.scores', {}, ...rows, more > 0 && el('small', {}, `and ${more} more`));
}

/** Appends to `parent`, since a board can only be drawn once it has a size. */
export function showMind(parent: HTMLElement, game: Game, mind: Mind, orientation: Color): void {
  const played = game.steps[mind.ply + 1];
  const number = `${Math.floor(mind.ply / 2) + 1}${mind.ply % 2 ? '…' : '.'}`;
  const [guess, draw] = mind.guess ? diagram(mind.guess, orientation, mind.mistakes) : [];
  const caption = `The board as it guessed it${mind.mistakes.length ? ', with its mistakes in red' : ''}`;
  const note = mind.note ?? 'It weighed no move against another.';
  parent.append(
    card(
      `Why ${mind.player} played ${number} ${played?.san ?? ''}`,
      el('p.lead', {}, note),
      mind.line && el('p.expected', {}, el('small', {}, 'It expects '), mind.line),
      guess && el('figure', {}, guess, el('figcaption', {}, el('small', {}, caption))),
      mind.scores.length > 0 && scoreTable(mind, played?.uci),
    ),
  );
  draw?.();
}
