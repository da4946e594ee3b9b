// The forms that start a game: against a player, between two players, or with a friend.

import { COLORS, type Game, type Info, type PlayerInfo, type Seat, type Ticket, ask, openSeat } from './api';
import { type Child, el, fill } from './dom';
import { codeIn, gamesInProgress, hold, join, ownName, ownSeat, startGame } from './seats';
import { Alert, SIDES, type View, card, countOf, select } from './widgets';

function form(label: string, submit: () => Promise<void>, ...fields: Child[]): HTMLFormElement {
  const [alert, submitter] = [new Alert(), el('button.primary', {}, label)];
  const onsubmit = (event: Event): void => {
    event.preventDefault();
    submitter.disabled = true;
    submit().catch(problem => {
      submitter.disabled = false;
      alert.show(problem);
    });
  };
  return el('form', { onsubmit }, ...fields, submitter, alert.element);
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
    return white ? startGame(ownSeat(), other) : startGame(other, ownSeat());
  };
  return [field('You play', color), start];
}

function nameField(): HTMLElement {
  const input = el('input', { name: 'name', value: ownName.get(), maxLength: 40, placeholder: 'Optional' });
  input.oninput = () => ownName.set(input.value);
  return field('Your name, for the PGN', input);
}

function wayBack([ticket, game]: [Ticket, Game]): HTMLElement {
  const names = COLORS.map(color => {
    const seat = game.seats[color];
    return color === ticket.color ? 'You' : seat.kind === 'open' ? 'an empty seat' : (seat.name ?? 'your friend');
  });
  const facts = [
    ticket.color && `as ${SIDES[ticket.color]}`,
    countOf(game.steps.length >> 1, 'move'),
    ticket.paused && 'paused',
    game.code,
  ];
  const link = el('a', { href: `#/game/${game.code}`, onclick: () => hold(ticket) }, names.join(' – '));
  return el('li', {}, link, el('small', {}, facts.filter(Boolean).join(' · ')));
}

/** The games in progress go below the forms, which so stay in place when the list arrives. */
function lobby(...cards: HTMLElement[]): View {
  const unfinished = el('div.lobby.unfinished');
  void gamesInProgress().then(games => {
    fill(unfinished, games.length > 0 && card('Games in progress', el('ul.listed', {}, ...games.map(wayBack))));
  });
  return { element: el('div', {}, el('div.lobby', {}, ...cards), unfinished) };
}

export function playLobby({ players }: Info): View {
  const [[opponent, seat], [color, start]] = [playerField('Opponent', players, 'swarm'), colorField()];
  const lead = el('p.lead', {}, 'Take moves back as you like, and see what it had in mind after each of its own.');
  return lobby(
    card(
      'Play a player',
      lead,
      form('Start', () => start(seat()), opponent, color, nameField()),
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
  const enter = async (): Promise<void> => {
    const code = codeIn(input.value);
    if (!code) throw new Error('Type the code or paste the link that your friend sent.');
    if (openSeat(await ask<Game>(`games/${code}`))) await join(code);
    location.hash = `#/game/${code}`;
  };
  return lobby(
    card(
      'Invite a friend',
      el('p.lead', {}, 'You get a code to pass on.'),
      form('Create a game', () => start({ kind: 'open' }), color, nameField()),
    ),
    card(
      'Join a friend',
      el('p.lead', {}, 'If both seats are taken, you watch.'),
      form('Join', enter, field('Code or link', input), nameField()),
    ),
  );
}
