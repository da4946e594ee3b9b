// What a player had in mind: its scores for the moves, the board that it guessed, or the line that it expects.

import type { Color } from '@lichess-org/chessground/types';
import type { Game, Mind } from './api';
import { diagram } from './board';
import { el, styled } from './dom';
import { card } from './widgets';

const SCORES_SHOWN = 8;

function scoreTable({ scores }: Mind, played: string | null | undefined): HTMLElement {
  // The favourite comes first and gets the longest bar, whether its score is the highest or the lowest.
  const [best, worst] = [scores[0]?.score ?? 0, scores.at(-1)?.score ?? 0];
  const shown = scores.filter(({ uci }, place) => place < SCORES_SHOWN || uci === played);
  const rows = shown.map(({ uci, san, score, label }) => {
    const bar = styled(el('i'), { width: `${best === worst ? 100 : 4 + (96 * (score - worst)) / (best - worst)}%` });
    const cells = [el('span', {}, san), el('span.meter', {}, bar), el('small', {}, label)];
    return el(`div.score.${uci === played ? 'played' : ''}`, {}, ...cells);
  });
  const rest = scores.length - shown.length;
  return el('div.scores', {}, ...rows, rest > 0 && el('small', {}, `and ${rest} more`));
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
