import type { Span } from '../../base/span';
import type { Settings } from '../../spark/job';
import { invalid, resolved } from './needs';

const MILLISECONDS = { us: 0.001, ms: 1, '': 1, s: 1000, m: 60_000, min: 60_000, h: 3_600_000, d: 86_400_000 };
const BYTES = Object.fromEntries(
  ['', 'k', 'm', 'g', 't'].flatMap((unit, power) => [unit, `${unit}b`].map((name) => [name, 1024 ** power])),
);

/** A job's options or settings, taken one by one, so that those which nobody took can be told. */
export class Options {
  private readonly taken = new Set<string>();

  constructor(private readonly settings: Settings) {}

  spanOf(name: string): Span | undefined {
    return this.settings[name.toLowerCase()]?.span;
  }

  text(name: string): string | undefined {
    const setting = this.settings[name.toLowerCase()];
    this.skip(name);
    return setting && resolved(setting.value, `The value of ${name}`, setting.span);
  }

  choice<const Choice extends string>(name: string, choices: readonly Choice[]): Choice | undefined {
    return this.parsed(name, choices.join(' or '), (text) => choices.find((choice) => choice === text));
  }

  flag(name: string): boolean | undefined {
    const choice = this.choice(name, ['true', 'false']);
    return choice === undefined ? undefined : choice === 'true';
  }

  count(name: string): number | undefined {
    return this.parsed(name, 'a whole number above zero', (text) => quantity(text, { '': 1 }));
  }

  bytes(name: string): number | undefined {
    return this.parsed(name, 'a number of bytes above zero', (text) => quantity(text, BYTES));
  }

  milliseconds(name: string): number | undefined {
    return this.parsed(name, 'a time such as 7d', (text) => quantity(text, MILLISECONDS));
  }

  /** For those that don't matter, whose values need not be known. */
  skip(...names: string[]): void {
    for (const name of names) this.taken.add(name.toLowerCase());
  }

  /** In lower case. */
  namesLeft(): string[] {
    return Object.keys(this.settings).filter((name) => !this.taken.has(name));
  }

  rest(): Record<string, string> {
    return Object.fromEntries(this.namesLeft().map((name) => [name, this.text(name)!]));
  }

  private parsed<T>(name: string, expected: string, parse: (text: string) => T | undefined): T | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const value = parse(text.trim().toLowerCase());
    if (value === undefined) throw invalid(`${name} must be ${expected}, not "${text}".`, this.spanOf(name));
    return value;
  }
}

function quantity(text: string, units: Readonly<Record<string, number>>): number | undefined {
  const [, digits, unit = ''] = /^(\d+)([a-z]*)$/.exec(text) ?? [];
  const value = Number(digits) * (units[unit] ?? Number.NaN);
  return value > 0 ? value : undefined;
}
