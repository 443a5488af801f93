import { unescape } from 'node:querystring';
import { describeError, UserError } from '../../base/errors';
import { toUtf8 } from '../../base/utf8';
import { type Semantics, sameName } from '../../spark/semantics';
import {
  DATE,
  type DataType,
  DOUBLE,
  decimalOf,
  type Field,
  fieldOf,
  INTEGER,
  LONG,
  STRING,
  TIMESTAMP,
  VOID,
} from '../../spark/types';
import type { Row } from '../../spark/values';
import { NULL_FOLDER } from '../engine/sinks/folders';
import { castFromText } from '../values';
import type { ListedFile } from './listing';

/** The columns that these files' folders stand for. One that the job declares keeps its name and type. */
export function partitionColumns(
  files: readonly ListedFile[],
  declared: readonly Field[],
  semantics: Semantics,
): Field[] {
  const names = files[0]?.partitionFolders.map((folder) => parseFolder(folder).name) ?? [];
  return names.map((name, index) => {
    const texts = new Set(files.map((file) => folderTexts(file, names)[index]));
    const known = declared.find((field) => sameName(field.name, name, semantics));
    return (
      known ??
      fieldOf(
        name,
        inferType(
          [...texts].filter((text) => typeof text === 'string'),
          semantics,
        ),
      )
    );
  });
}

export function partitionValueReader(columns: readonly Field[], semantics: Semantics): (file: ListedFile) => Row {
  const names = columns.map(({ name }) => name);
  const casts = columns.map(({ type }) => castFromText(type, { ...semantics, ansi: true }));
  return (file) =>
    folderTexts(file, names).map((text, index) => {
      try {
        return text === null ? null : casts[index]!(toUtf8(text));
      } catch (error) {
        throw new UserError(`${file.path}: its folder gives no value for \`${names[index]}\`. ${describeError(error)}`);
      }
    });
}

function folderTexts(file: ListedFile, names: readonly string[]): (string | null)[] {
  const folders = file.partitionFolders.map(parseFolder);
  const [found, expected] = [folders.map(({ name }) => name), names].map((list) => list.join(', ') || 'nothing');
  if (found!.toLowerCase() === expected!.toLowerCase()) return folders.map(({ text }) => text);
  throw new UserError(`${file.path} is partitioned by ${found}, but its source by ${expected}.`);
}

function parseFolder(folder: string): { name: string; text: string | null } {
  const cut = folder.indexOf('=');
  const text = unescape(folder.slice(cut + 1));
  return { name: unescape(folder.slice(0, cut)), text: text === NULL_FOLDER || text === '' ? null : text };
}

/** The narrowest type that holds every value without loss. */
function inferType(texts: readonly string[], semantics: Semantics): DataType {
  if (texts.length === 0) return VOID;
  const all = (pattern: RegExp): boolean => texts.every((text) => pattern.test(text));
  const whole = texts.filter((text) => /^[+-]?\d+$/.test(text)).map(BigInt);
  const fit = (bits: number): boolean => whole.every((value) => BigInt.asIntN(bits, value) === value);
  if (whole.length === texts.length) {
    const digits = whole.reduce((most, value) => Math.max(most, `${value}`.replace('-', '').length), 0);
    return fit(32) ? INTEGER : fit(64) ? LONG : digits <= 38 ? decimalOf(digits, 0) : DOUBLE;
  }
  if (all(/^[+-]?((\d+\.?\d*|\.\d+)([eE][+-]?\d+)?|NaN|Infinity)$/)) return fit(32) ? DOUBLE : STRING;
  if (!all(/^\d{4}-\d\d-\d\d( \d\d:\d\d:\d\d(\.\d)?)?$/)) return STRING;
  const type = all(/^\S+$/) ? DATE : TIMESTAMP;
  const cast = castFromText(type, { ...semantics, ansi: false });
  return texts.every((text) => cast(toUtf8(text)) !== null) ? type : STRING;
}
