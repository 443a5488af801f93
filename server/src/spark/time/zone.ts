import { UserError } from '../../base/errors';
import { SECONDS_PER_DAY } from './calendar';

/** A time zone. All of its figures are seconds. */
export class Zone {
  constructor(
    readonly id: string,
    /** How far its clocks are ahead of UTC at an instant. */
    readonly offsetAt: (seconds: number) => number,
  ) {}

  toLocal(seconds: number): number {
    return seconds + this.offsetAt(seconds);
  }

  /**
   * As in Java, a time that clocks skip moves on by the length of the gap, and one that they repeat
   * is the earlier of the two, unless the later has the preferred offset.
   */
  toInstant(local: number, preferredOffset?: number): number {
    const before = this.offsetAt(local - SECONDS_PER_DAY);
    const after = this.offsetAt(local + SECONDS_PER_DAY);
    if (before === after || this.offsetAt(local - after) !== after) return local - before;
    return this.offsetAt(local - before) === before && preferredOffset !== after ? local - before : local - after;
  }
}

export const UTC = new Zone('UTC', () => 0);

export const MAX_OFFSET = 18 * 3600;

const OFFSET = /^(?:UTC|GMT|UT)?([+-])(?:(\d\d?)(?::(\d\d?)(?::(\d\d))?)?|(\d\d)(\d\d)(\d\d)?)$/;
/** Six days: no zone changes its offset twice within that. */
const STRETCH = 2 ** 19;
/** A little inside the range of a JavaScript `Date`. */
const MAX_SECONDS = 8.6e12;
/** Bad data can name any number of zones and times. */
const MAX_REMEMBERED = 1 << 16;

const zones = new Map<string, Zone | undefined>();

export function zoneOf(id: string): Zone {
  const zone = findZone(id);
  if (!zone)
    throw new UserError(`"${id}" is not a time zone. Use a name such as Europe/Paris, or an offset such as +01:00.`);
  return zone;
}

export function findZone(id: string): Zone | undefined {
  if (!zones.has(id)) {
    if (zones.size >= MAX_REMEMBERED) zones.clear();
    zones.set(id, fixedZone(id) ?? regionZone(id));
  }
  return zones.get(id);
}

function fixedZone(id: string): Zone | undefined {
  if (/^(?:Z|UT|(?:Etc\/)?(?:UTC|GMT))$/.test(id)) return new Zone(id, UTC.offsetAt);
  const offset = parseOffset(id);
  return Math.abs(offset) <= MAX_OFFSET ? new Zone(id, () => offset) : undefined;
}

function parseOffset(text: string): number {
  const [, sign, ...parts] = OFFSET.exec(text) ?? [];
  const [hours = Number.NaN, minutes = 0, seconds = 0] = parts.filter(Boolean).map(Number);
  return minutes < 60 && seconds < 60 ? (sign === '-' ? -1 : 1) * (hours * 3600 + minutes * 60 + seconds) : Number.NaN;
}

function regionZone(id: string): Zone | undefined {
  const format = offsetFormat(id);
  if (!format) return undefined;
  const ask = (seconds: number): number => {
    const text = format.format(Math.max(-MAX_SECONDS, Math.min(seconds, MAX_SECONDS)) * 1000);
    return parseOffset(text.slice(text.indexOf('GMT'))) || 0;
  };
  // Intl takes microseconds to answer, so it is asked once for each stretch of time.
  const stretches = new Map<number, Stretch>();
  return new Zone(id, (seconds) => {
    const index = Math.floor(seconds / STRETCH);
    let stretch = stretches.get(index);
    if (!stretch) {
      if (stretches.size >= MAX_REMEMBERED) stretches.clear();
      stretches.set(index, (stretch = survey(index * STRETCH, ask)));
    }
    return seconds < stretch.change ? stretch.before : stretch.after;
  });
}

function offsetFormat(id: string): Intl.DateTimeFormat | undefined {
  if (!/^[A-Z][\w+/-]+$/.test(id)) return undefined;
  try {
    const format = new Intl.DateTimeFormat('en-US', { timeZone: id, timeZoneName: 'longOffset' });
    // Intl ignores the case of a name, and Java does not.
    const known = format.resolvedOptions().timeZone;
    return known !== id && known.toLowerCase() === id.toLowerCase() ? undefined : format;
  } catch {
    return undefined;
  }
}

interface Stretch {
  readonly before: number;
  /** The first second that has the offset `after`. */
  readonly change: number;
  readonly after: number;
}

function survey(start: number, ask: (seconds: number) => number): Stretch {
  const before = ask(start);
  const after = ask(start + STRETCH);
  let change = start + STRETCH;
  for (let step = STRETCH / 2; before !== after && step >= 1; step /= 2) {
    if (ask(change - step) !== before) change -= step;
  }
  return { before, change, after };
}
