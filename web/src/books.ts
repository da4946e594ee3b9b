// What the books know of a position: one in full, or several side by side.

import type { BookAnswer, BookMove } from './api';
import { type Child, el, grouped } from './dom';
import { gameAddress } from './games';
import { countOf, resultBar, table, total, unslicedNote } from './widgets';

/** A score under this many percent is marked, if it comes from enough games. */
const POOR_SCORE = 45;
const TELLING_GAMES = 5;

/** Makes a row of the table play its move. */
export type Enliven = (row: HTMLElement, uci: string) => HTMLElement;

function share(move: BookMove, book: BookAnswer): string {
  const percent = (100 * total(move)) / total(book);
  return percent < 1 ? '<1%' : `${Math.round(percent)}%`;
}

/** The first game to play a move: in the page if the book keeps it, and at its link if it has one. */
function example({ example }: BookMove, { kept_in }: BookAnswer): Child[] {
  if (!example) return [];
  const { id, from, label, link } = example;
  const outside =
    link &&
    el('a', { href: link, target: '_blank', rel: 'noreferrer', title: label }, kept_in === null ? 'game ↗' : '↗');
  if (kept_in === null) return [outside || el('small', { title: label }, label)];
  return [el('a', { href: gameAddress({ book: kept_in, from }, id), title: label }, 'game'), ' ', outside];
}

export function oneBook(title: string, book: BookAnswer, enliven: Enliven): Child[] {
  const games = total(book);
  const count = games > 0 && el('span.total', {}, countOf(games, 'game'));
  const heading = [el('div.heading', {}, el('h2', {}, title), count), unslicedNote('This book', 'book', book.unsliced)];
  if (!games) return [...heading, el('p.lead', {}, book.absence)];
  const rows = book.moves.map(move => {
    const cells = [
      el('td', {}, el('button', {}, move.san)),
      el('td.games', {}, grouped(total(move))),
      el('td', {}, el('small', {}, share(move, book))),
      el('td', {}, resultBar(move)),
      el('td', {}, el('small', {}, move.mean_rating?.toString())),
      el('td', {}, ...example(move, book)),
    ];
    return enliven(el('tr', {}, ...cells), move.uci);
  });
  const head = ['Move', 'Games', '', 'White / draw / Black', 'Rating', 'Example'];
  const ended = games - book.moves.reduce((sum, move) => sum + total(move), 0);
  return [
    ...heading,
    resultBar(book),
    rows.length > 0 && el('div.moves.single', {}, table(head, rows)),
    ended > 0 && el('p.lead', {}, `${grouped(ended)} of them ${book.is_cut_short ? 'stop' : 'ended'} here.`),
  ];
}

/** A row for each move that any book has, in the first book's order, and a column for each book. */
export function sideBySide(title: string, books: BookAnswer[], mover: 'white' | 'black', enliven: Enliven): Child[] {
  const score = (move: BookMove): HTMLElement => {
    const percent = Math.round((100 * (move[mover] + move.draws / 2)) / total(move));
    return el(`small.${percent < POOR_SCORE && total(move) >= TELLING_GAMES ? 'poor' : ''}`, {}, `scores ${percent}%`);
  };
  const cell = (book: BookAnswer, uci: string): HTMLElement => {
    const move = book.moves.find(move => move.uci === uci);
    if (!move) return el('td', {}, el('small', {}, total(book) ? 'not played' : '–'));
    const games = el(
      'span',
      {},
      el('span.games', {}, grouped(total(move))),
      el('small', {}, ` (${share(move, book)})`),
    );
    return el('td', {}, el('div.figures', {}, games, score(move)), resultBar(move, 28));
  };
  const moves = new Map(books.flatMap(book => book.moves).map(move => [move.uci, move.san]));
  const rows = [...moves].map(([uci, san]) =>
    enliven(el('tr', {}, el('td', {}, el('button', {}, san)), ...books.map(book => cell(book, uci))), uci),
  );
  const head = books.map(book =>
    el('div', {}, el('b', { title: book.name }, book.name), el('div.total', {}, countOf(total(book), 'game'))),
  );
  const why = (book: BookAnswer): string =>
    book.left_by ? `From ${book.left_by} on, this line is not in “${book.name}”.` : `${book.name}: ${book.absence}`;
  return [
    el('h2', {}, title),
    ...books.map(book => unslicedNote(book.name, 'book', book.unsliced)),
    ...books.map(book => (book.left_by ?? book.absence) && el('p.lead.departure', {}, why(book))),
    rows.length > 0 && el('div.moves.several', {}, table(['Move', ...head], rows)),
  ];
}
