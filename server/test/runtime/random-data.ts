/** A seeded source of choices. */
export class Dice {
  private state: number;

  constructor(seed: number) {
    this.state = Math.imul(seed + 1, 0x9e3779b9) || 1;
  }

  /** From `low` up to and with `high`. */
  between(low: number, high: number): number {
    this.state ^= this.state << 13;
    this.state ^= this.state >>> 17;
    this.state ^= this.state << 5;
    return low + Math.floor(((this.state >>> 0) / 2 ** 32) * (high - low + 1));
  }

  chance(percent: number): boolean {
    return this.between(1, 100) <= percent;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)] as Item;
  }

  /** Different items, in any order. */
  some<Item>(items: readonly Item[], low: number, high: number): Item[] {
    const left = [...items];
    const length = Math.min(this.between(low, high), items.length);
    return Array.from({ length }, () => left.splice(this.between(0, left.length - 1), 1)[0] as Item);
  }
}

export interface InputColumn {
  readonly name: string;
  readonly type: string;
  /** As JSON. There are few, so that rows repeat. */
  readonly values: readonly string[];
  readonly nested?: boolean;
}

const column = (name: string, type: string, values: string, nested = false): InputColumn => ({
  name,
  type,
  values: values.split(' | '),
  nested,
});

/** Every job has these, and `ts`. */
export const BASIC_COLUMNS = [
  column('id', 'STRING', '"a" | "A" | " a" | "web-1" | "web-22" | "é日本" | "a,b" | "a-key-longer-than-one-word"'),
  column('n', 'INT', '0 | 1 | 2 | 3 | -7 | 100000'),
];

export const OTHER_COLUMNS = [
  column('big', 'BIGINT', '9007199254740992 | 9007199254740993 | -1 | -9223372036854775808'),
  column('ratio', 'DOUBLE', '0.0 | -0.0 | 1.5 | 1.0E-7 | "NaN" | 12345678.9'),
  column('weight', 'FLOAT', '0.1 | -0.0 | 3.4E38'),
  column('money', 'DECIMAL(10,2)', '1.5 | 1.50 | -0.01 | 2.345'),
  column('wide', 'DECIMAL(30,4)', '1 | -128.0001 | 12345678901234567890123.4567'),
  column('flag', 'BOOLEAN', 'true | false'),
  column('tiny', 'TINYINT', '-128 | 0 | 127'),
  column('small', 'SMALLINT', '-1 | 300'),
  column('born', 'DATE', '"2026-03-01" | "1969-12-31" | "2024-02-29"'),
  column('wall', 'TIMESTAMP_NTZ', '"2026-03-08T02:30:00" | "1999-12-31T23:59:59.123456"'),
  column('tags', 'ARRAY<STRING>', '[] | ["x"] | ["x","y"] | ["y",null,"y"]', true),
  column(
    'geo',
    'STRUCT<city: STRING, zone: INT>',
    '{} | {"city":"Oslo","zone":1} | {"city":"Oslo"} | {"zone":-1}',
    true,
  ),
];

export type InputFormat = 'json' | 'csv' | 'text';

/** Minutes before clocks in Los Angeles go forward. */
const START_MS = Date.UTC(2026, 2, 8, 9, 59);
const JUNK = ['not a record', '{"id": "cut', '{"id": "a", "n": "seven"}', ''];

/** Event times drift on with each file. Some rows are late, repeated, partly null or malformed. */
export function randomFile(
  dice: Dice,
  columns: readonly InputColumn[],
  format: InputFormat,
  fileNumber: number,
): string {
  const names = [...columns.map(({ name }) => name), 'ts'];
  const lines: string[] = [];
  for (let count = dice.chance(5) ? 0 : dice.between(1, 25); count > 0; count--) {
    const seconds = fileNumber * 20 + dice.between(-8, 4) * 5;
    const time = `"${new Date(START_MS + seconds * 1000 + dice.pick([0, 0, 0, 1])).toISOString()}"`;
    const values = [...columns.map(({ values }) => dice.pick(values)), time].map((value) =>
      dice.chance(6) ? undefined : value,
    );
    if (dice.chance(3)) lines.push(dice.pick(JUNK));
    else if (lines.length > 0 && dice.chance(20)) lines.push(dice.pick(lines));
    else if (format === 'csv') lines.push(values.map((value) => value ?? '').join(','));
    else lines.push(`{${values.flatMap((value, index) => (value ? [`"${names[index]}":${value}`] : [])).join(',')}}`);
  }
  const lineEnd = dice.pick(['\n', '\n', '\r\n']);
  return [...(format === 'csv' ? [names.join(',')] : []), ...lines].map((line) => line + lineEnd).join('');
}
