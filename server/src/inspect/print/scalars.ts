import { asBuffer } from '../../base/utf8';
import { type ByteBuffer, viewOf } from '../../columnar/bytes';
import { type BytesColumn, type FixedColumn, wordsOf } from '../../columnar/column';
import { valueAt } from '../../columnar/rows';
import { formatValue } from '../../expressions/casts/text';
import { COLON, DOT, printDigits } from '../../spark/ascii';
import { formatDecimal } from '../../spark/decimal';
import { MAX_NUMBER_LENGTH, printInteger, printLong } from '../../spark/number-text';
import { Civil } from '../../spark/time/calendar';
import { Instant } from '../../spark/time/instant';
import { MAX_TIMESTAMP_LENGTH, printDate } from '../../spark/time/iso';
import { UTC } from '../../spark/time/zone';

/** Appends one row of the column that it was made for. */
export type Printer = (row: number) => void;

const LETTER_T = 0x54;
const LETTER_Z = 0x5a;

/** The exact text of values that are not null, the same in every format. Times are in UTC, and binaries in base64. */
export function scalarPrinter(column: FixedColumn | BytesColumn, out: ByteBuffer): Printer {
  const { type } = column;
  if (column.layout === 'bytes') {
    const { bytes, offsets } = column;
    const view = viewOf(bytes);
    return type.kind === 'string'
      ? (row) => out.appendRange(view, offsets[row]!, offsets[row + 1]!)
      : (row) => out.appendText(asBuffer(bytes).toString('base64', offsets[row], offsets[row + 1]));
  }
  const { values } = column;
  switch (type.kind) {
    case 'boolean':
      return (row) => out.appendText(values[row] ? 'true' : 'false');
    case 'float':
    case 'double':
      return (row) => out.appendText(formatFloating(values[row]!));
    case 'decimal':
      return (row) => out.appendText(formatDecimal(valueAt(column, row) as bigint, type.scale));
    case 'year_month_interval':
    case 'day_time_interval':
      return (row) => out.appendText(formatValue(type, valueAt(column, row), UTC));
    case 'timestamp':
    case 'timestamp_ntz':
      return timestampPrinter(wordsOf(values), type.kind === 'timestamp', out);
    case 'long':
      return (row) => {
        out.reserve(MAX_NUMBER_LENGTH);
        out.length = printLong(values as Int32Array, row * 2, out.bytes, out.length);
      };
    default: {
      const print = type.kind === 'date' ? printDate : printInteger;
      return (row) => {
        out.reserve(MAX_NUMBER_LENGTH);
        out.length = print(values[row]!, out.bytes, out.length);
      };
    }
  }
}

/** The shortest digits that read back the same, and never as an integer: `26.0`, `-0.0`, `1e+16`. */
function formatFloating(value: number): string {
  if (value === 0) return Object.is(value, 0) ? '0.0' : '-0.0';
  if (!Number.isFinite(value)) return String(value);
  const size = Math.abs(value);
  if (size < 1e-4 || size >= 1e16) return value.toExponential().replace(/e(.)(\d)$/, 'e$10$2');
  return Number.isInteger(value) ? `${value}.0` : String(value);
}

function timestampPrinter(words: Int32Array, zoned: boolean, out: ByteBuffer): Printer {
  const instant = new Instant();
  const civil = new Civil();
  return (row) => {
    const { seconds, micros } = instant.read(words, row * 2);
    const { days, hour, minute, second } = civil.setSeconds(seconds);
    out.reserve(MAX_TIMESTAMP_LENGTH);
    const { bytes } = out;
    const at = printDate(days, bytes, out.length);
    bytes[at] = LETTER_T;
    bytes[printDigits(hour, 2, bytes, at + 1)] = COLON;
    bytes[printDigits(minute, 2, bytes, at + 4)] = COLON;
    bytes[printDigits(second, 2, bytes, at + 7)] = DOT;
    out.length = printDigits(micros, 6, bytes, at + 10);
    if (zoned) bytes[out.length++] = LETTER_Z;
  };
}
