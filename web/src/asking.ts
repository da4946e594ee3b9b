// The Ask view: a question to an archive, its table and chart, and the games behind each row.

import { type Listed, ask } from './api';
import { type Child, el, fill, grouped, refill } from './dom';
import { gameList } from './games';
import { forgetJobs, runJob } from './jobs';
import { Alert, type View, button, card, countOf, select, table } from './widgets';

interface Question {
  title: string;
  where: string[];
  by: string[];
  mean: string[];
  top: number | null;
}

interface Offer {
  archives: string[];
  shipped: [string, Question][];
  columns: [string, string][];
  functions: [string, string][];
}

interface Row {
  values: string[];
  games: number;
  figures: string[];
}

interface Answer {
  by: string[];
  figures: string[];
  rows: Row[];
  totals: string;
  warnings: string[];
  has_chart: boolean;
}

const FIELDS = [
  ['where', 'Which moves', "mate and role = 'knight'"],
  ['by', 'Grouped by', 'role, color'],
  ['mean', 'With the mean of', 'elo'],
] as const;

/** A shipped question as the address holds one. */
function written({ title, where, by, mean, top }: Question): Record<string, string> {
  const condition = where.map(part => (where.length > 1 ? `(${part})` : part)).join(' and ');
  return { title, where: condition, by: by.join(', '), mean: mean.join(', '), top: top === null ? '' : String(top) };
}

function questionIn(query: URLSearchParams): Question {
  const list = (name: string): string[] => query.getAll(name).filter(text => text.trim());
  return {
    title: query.get('title') ?? '',
    where: list('where'),
    by: list('by'),
    mean: list('mean'),
    top: Number(query.get('top')) || null,
  };
}

function reference(entries: [string, string][]): HTMLElement {
  return el('dl', {}, ...entries.flatMap(([name, help]) => [el('dt', {}, name), el('dd', {}, help)]));
}

export class Asking implements View {
  readonly element = el('div.asking');
  private readonly archive = select('archive', []);
  private readonly ready = select('ready question', [['', 'Pick a ready question…']]);
  private readonly fields = FIELDS.map(([name, , placeholder]) =>
    el('textarea', { name, placeholder, rows: name === 'where' ? 3 : 1, spellcheck: false, autocapitalize: 'off' }),
  );
  private readonly answer = el('section.card.answer');
  private readonly games = el('section.card');
  /** Settles once the form is there, to whether the server has any archive. */
  private readonly isReady: Promise<boolean>;
  private query = new URLSearchParams();
  private running = new AbortController();

  constructor(signal: AbortSignal) {
    signal.addEventListener('abort', () => this.running.abort());
    this.isReady = ask<Offer>('questions').then(
      offer => this.build(offer),
      problem => {
        this.fail(
          this.answer,
          problem,
          button('Try again', () => location.reload()),
        );
        fill(this.element, this.answer);
        return false;
      },
    );
  }

  update(query: URLSearchParams): void {
    this.query = query;
    this.running.abort();
    const { signal } = (this.running = new AbortController());
    void this.isReady.then(async isReady => isReady && !signal.aborted && (await this.show(query, signal)));
  }

  private build({ archives, shipped, columns, functions }: Offer): boolean {
    if (!archives.length) {
      const how = el('p.lead', {}, 'Questions are put only to archives that are named when the server starts:');
      this.element.className = 'lobby';
      fill(this.element, card('Ask an archive', how, el('code', {}, 'chessland serve --archive games.pgn.zst')));
      return false;
    }
    fill(this.archive, ...archives.map((name, index) => el('option', { value: String(index) }, name)));
    this.ready.append(...shipped.map(([, { title }]) => el('option', { value: title }, title)));
    this.ready.onchange = () => {
      const question = shipped.find(([, { title }]) => title === this.ready.value)?.[1];
      if (question) this.go({ ...written(question), archive: this.archive.value });
    };
    const onsubmit = (event: Event): void => {
      event.preventDefault();
      const typed = Object.fromEntries(this.fields.map(field => [field.name, field.value.trim()]));
      const isUnchanged = Object.entries(typed).every(([name, text]) => text === (this.query.get(name) ?? ''));
      forgetJobs();
      this.go({ ...(isUnchanged && Object.fromEntries(this.query)), ...typed, archive: this.archive.value, row: '' });
    };
    const labels = FIELDS.map(([name, label], index) =>
      el('label', {}, el('span', {}, el('b', {}, label), el('small', {}, ` --${name}`)), this.fields[index]),
    );
    const form = el('form', { onsubmit }, this.archive, this.ready, ...labels, el('button.primary', {}, 'Ask'));
    for (const field of this.fields) {
      field.onkeydown = event => {
        if (event.key !== 'Enter' || event.shiftKey) return;
        event.preventDefault();
        form.requestSubmit();
      };
    }
    const lead = el('p.lead', {}, 'Each move of each game is a row, and a question is SQL about a row.');
    const help = el('details', {}, el('summary', {}, 'Columns and functions'), reference([...columns, ...functions]));
    fill(this.element, card('Ask an archive', lead, form, help), el('div.panel', {}, this.answer, this.games));
    return true;
  }

  private go(parameters: Record<string, string>): void {
    const entries = Object.entries(parameters).filter(([, value]) => value);
    const query = new URLSearchParams(entries);
    history.pushState(null, '', `#/ask?${query.toString()}`);
    this.update(query);
  }

  private async show(query: URLSearchParams, signal: AbortSignal): Promise<void> {
    for (const field of this.fields) field.value = query.get(field.name) ?? '';
    this.archive.value = query.get('archive') ?? '0';
    this.ready.selectedIndex = Math.max(
      [...this.ready.options].findIndex(({ value }) => value === query.get('title')),
      0,
    );
    fill(this.games);
    if (!query.size) return fill(this.answer);
    let place = this.answer;
    try {
      const request = { archive: Number(this.archive.value || -1), question: questionIn(query) };
      const [id, { answer }] = await runJob<{ answer: Answer }>(
        'questions',
        request,
        this.revealed(place, query),
        signal,
      );
      if (signal.aborted) return;
      const index = Number(query.get('row') ?? NaN);
      refill(place, ...this.describe(id, answer, index));
      const row = answer.rows[index];
      if (!row) return place.scrollIntoView({ block: 'nearest' });

      place = this.games;
      const [search, { games }] = await runJob<{ games: Listed[] }>(
        `questions/${id}/games`,
        { row: index },
        this.revealed(place),
        signal,
      );
      if (signal.aborted) return;
      const group = answer.by.map((name, column) => `${name} ${row.values[column]}`).join(', ');
      const count =
        games.length < row.games
          ? `The first ${games.length} of ${grouped(row.games)} games`
          : countOf(row.games, 'game');
      fill(place, el('h2', {}, group ? `${count} with ${group}` : count), gameList(games, { search }));
      place.scrollIntoView({ block: 'start' });
    } catch (problem) {
      if (!signal.aborted) this.fail(place, problem);
    }
  }

  /** Brings a card into view for its progress bar. The answer stays as it is while only its row changes. */
  private revealed(place: HTMLElement, query?: URLSearchParams): HTMLElement {
    if (query?.has('row')) return place;
    fill(place, el('div.progress', {}, el('progress')));
    place.scrollIntoView({ block: 'nearest' });
    return place;
  }

  private fail(place: HTMLElement, problem: unknown, ...remedies: Child[]): void {
    const alert = new Alert();
    fill(place, alert.element);
    alert.show(problem, ...remedies);
  }

  /** The width inside the answer's card, which the chart is laid out for. */
  private get room(): number {
    const padding = parseFloat(getComputedStyle(this.answer).paddingLeft) || 0;
    return Math.max(Math.floor((this.answer.parentElement?.clientWidth ?? 0) - 2 * (padding + 1)), 0);
  }

  private describe(id: string, answer: Answer, chosen: number): Child[] {
    const rows = answer.rows.map((row, index) => {
      const open = button(grouped(row.games), () => this.go({ ...Object.fromEntries(this.query), row: String(index) }));
      const cells = [
        ...row.values.map(value => el('td.group', {}, value)),
        el('td', {}, open),
        ...row.figures.map(figure => el('td', {}, figure)),
      ];
      return el(`tr.${index === chosen ? 'chosen' : ''}`, {}, ...cells);
    });
    const chart = (format: string): string => `api/questions/${id}/chart.${format}`;
    const title = this.query.get('title');
    const warnings = answer.warnings.map(warning => el('p.caveat', {}, warning));
    // They would push the answer off a phone's screen.
    const hasManyWarnings = warnings.length > 2;
    const saves = ['png', 'svg'].map(format =>
      el('a', { href: chart(format), download: `chart.${format}` }, format.toUpperCase()),
    );
    return [
      ...(hasManyWarnings
        ? [el('details.warnings', {}, el('summary', {}, `${warnings.length} warnings`), ...warnings)]
        : warnings),
      answer.has_chart
        ? el(
            'a',
            { href: chart('svg'), target: '_blank' },
            el('img', { src: `${chart('svg')}?width=${this.room}`, alt: title ?? 'The answer as a chart' }),
          )
        : title && el('h2', {}, title),
      answer.has_chart && el('small.saves', {}, 'Save the chart as', ...saves),
      el(
        'p.lead.totals',
        {},
        answer.totals,
        rows.length > 0 && ' The score is the mover’s. Pick a number of games to see them.',
      ),
      rows.length > 0 &&
        el(
          'div.rows',
          {},
          table([...answer.by.map(name => el('span.group', {}, name)), 'games', ...answer.figures], rows),
        ),
    ];
  }
}
