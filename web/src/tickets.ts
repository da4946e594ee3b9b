// The seats that this browser holds, kept so that a reload resumes a game.

import type { Ticket } from './api';

const KEY = 'chessland.tickets';
const KEPT = 50;

// Also in memory, for a browser that refuses storage.
let tickets: Ticket[] = [];

function all(): Ticket[] {
  try {
    return JSON.parse(localStorage.getItem(KEY) ?? '[]') as Ticket[];
  } catch {
    return [];
  }
}

export function ticketFor(code: string): Ticket | undefined {
  return [...tickets, ...all()].find(ticket => ticket.code === code);
}

export function keep(ticket: Ticket): void {
  tickets = [ticket, ...tickets];
  try {
    localStorage.setItem(KEY, JSON.stringify([ticket, ...all()].slice(0, KEPT)));
  } catch {
    // The seat then lasts until the page is closed.
  }
}
