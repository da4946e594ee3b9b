// The forms that start a game: against a player, between two players, or with a friend.

import { type Game, type Info, type PlayerInfo, type Seat, type Ticket, ask } from './api';
import { type Child, el, fill } from './dom';
import { keep, ticketFor } from './tickets';
import { Alert, type View, card, select } from './widgets';

export async function startGame(white: Seat, black: Seat): Promise<void> {
  const ticket = await ask<Ticket>('games', { white, black });
  keep(ticket);
  location.hash = `#/game/${ticket.code}`;
}

function form(label: string, submit: () => Promise<void>, ...fields: Child[]): HTMLFormElement {
  const alert = new Alert();
  const onsubmit = (event: Event): void => {
    event.preventDefault();
    submit().catch(problem => alert.show(problem));
  };
  return el('form', { onsubmit }, ...fields, el('button.primary', {}, label), alert.element);
}

function field(name: string, ...controls: Child[]): HTMLElement {
  return el('label', {}, el('b', {}, name), ...controls);
}

/** A list of the players by family, and a line on the chosen one. */
function playerField(name: string, players: PlayerInfo[], first: string): [HTMLElement, () => Seat] {
  const groups = [...new Set(players.map(player => player.family))].map(label => {
    const members = players.filter(player => player.family === label);
    return el('optgroup', { label }, ...members.map(({ name }) => el('option', { selected: name === first }, name)));
  });
  const [list, about] = [el('select', { name: name.toLowerCase() }, ...groups), el('span.lead.about')];
  const describe = (): void => fill(about, players.find(player => player.name === list.value)?.about);
  list.onchange = describe;
  describe();
  return [field(name, list, about), () => ({ kind: 'player', name: list.value })];
}

/** A choice of colour, and a way to start a game with it against a seat. */
function colorField(): [HTMLElement, (other: Seat) => Promise<void>] {
  const color = select('color', [
    ['white', 'White'],
    ['black', 'Black'],
    ['random', 'Either, at random'],
  ]);
  const start = (other: Seat): Promise<void> => {
    const white = color.value === 'random' ? Math.random() < 0.5 : color.value === 'white';
    return white ? startGame({ kind: 'person' }, other) : startGame(other, { kind: 'person' });
  };
  return [field('You play', color), start];
}

function lobby(...cards: HTMLElement[]): View {
  return { element: el('div.lobby', {}, ...cards) };
}

export function playLobby({ players }: Info): View {
  const [[opponent, seat], [color, start]] = [playerField('Opponent', players, 'swarm'), colorField()];
  const lead = el('p.lead', {}, 'Take moves back as you like, and see what it had in mind after each of its own.');
  return lobby(
    card(
      'Play a player',
      lead,
      form('Start', () => start(seat()), opponent, color),
    ),
  );
}

export function watchLobby({ players }: Info): View {
  const [[white, first], [black, second]] = [
    playerField('White', players, 'swarm'),
    playerField('Black', players, 'huddle'),
  ];
  const lead = el('p.lead', {}, 'Pause at any move to see what each had in mind.');
  return lobby(
    card(
      'Watch two players',
      lead,
      form('Start', () => startGame(first(), second()), white, black),
    ),
  );
}

export function friendLobby(): View {
  const [color, start] = colorField();
  const input = el('input.code', { name: 'code', required: true, autocomplete: 'off', spellcheck: false });
  const join = async (): Promise<void> => {
    const path = `games/${encodeURIComponent(input.value.split('/').pop()?.trim() ?? '')}`;
    const { code, seats } = await ask<Game>(path);
    const hasRoom = seats.white.kind === 'open' || seats.black.kind === 'open';
    if (hasRoom && !ticketFor(code)) keep(await ask<Ticket>(`${path}/join`, {}));
    location.hash = `#/game/${code}`;
  };
  return lobby(
    card(
      'Invite a friend',
      el('p.lead', {}, 'You get a code to pass on.'),
      form('Create a game', () => start({ kind: 'open' }), color),
    ),
    card(
      'Join a friend',
      el('p.lead', {}, 'If both seats are taken, you watch.'),
      form('Join', join, field('Code', input)),
    ),
  );
}
