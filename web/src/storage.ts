// Values that outlast a reload: for one tab, or for the whole browser.

export class Stored<T> {
  /** For a browser that refuses storage, where the value lasts until the page is closed. */
  private fallback: T;

  constructor(
    private readonly scope: 'sessionStorage' | 'localStorage',
    private readonly key: string,
    initial: T,
  ) {
    this.fallback = initial;
  }

  get(): T {
    try {
      return (JSON.parse(window[this.scope].getItem(`chessland.${this.key}`) ?? 'null') as T | null) ?? this.fallback;
    } catch {
      return this.fallback;
    }
  }

  set(value: T): void {
    try {
      window[this.scope].setItem(`chessland.${this.key}`, JSON.stringify(value));
    } catch {
      this.fallback = value;
    }
  }

  remove(): void {
    try {
      window[this.scope].removeItem(`chessland.${this.key}`);
    } catch {
      // Then nothing was stored.
    }
  }
}
