import { UserError } from '../base/errors';
import { limits } from '../base/limits';
import { arrayOf, type DataType, decimalOf, type Field, mapOf, STRING, structOf } from './types';

const SIMPLE = /^(boolean|byte|short|integer|long|float|double|binary|date|timestamp|timestamp_ntz|void)$/;

/** Field metadata under this key maps a field's name to `provider.collation`. */
const COLLATIONS_KEY = '__COLLATIONS';

/** Reads the parsed form of what Spark's `DataType.json` prints. */
export function typeFromJson(json: unknown, depth = 0): DataType {
  if (typeof json === 'string') return namedType(json);
  if (depth > limits.dataNesting) throw new UserError(`a type is nested more than ${limits.dataNesting} deep`);
  const parts = isObject(json) ? json : {};
  const inner = (part: unknown): DataType => typeFromJson(part, depth + 1);
  switch (parts.type) {
    case 'array':
      return arrayOf(inner(parts.elementType), parts.containsNull !== false);
    case 'map':
      return mapOf(inner(parts.keyType), inner(parts.valueType), parts.valueContainsNull !== false);
    case 'udt':
      return inner(parts.sqlType);
    case 'struct':
      if (Array.isArray(parts.fields)) return structOf(parts.fields.map((field) => fieldFromJson(field, depth + 1)));
  }
  throw new UserError('a type is not in the form that Spark writes');
}

/** For `JSON.stringify`, which then prints what Spark would. */
export function typeToJson(type: DataType): unknown {
  switch (type.kind) {
    case 'decimal':
      return `decimal(${type.precision},${type.scale})`;
    case 'array':
      return { type: 'array', elementType: typeToJson(type.element), containsNull: type.containsNull };
    case 'map': {
      const { key, value, valueContainsNull } = type;
      return { type: 'map', keyType: typeToJson(key), valueType: typeToJson(value), valueContainsNull };
    }
    case 'struct':
      return { type: 'struct', fields: type.fields.map(fieldToJson) };
    default:
      return 'name' in type ? type.name : type.kind;
  }
}

function namedType(name: string): DataType {
  if (SIMPLE.test(name)) return { kind: name } as DataType;
  if (name === 'null') return { kind: 'void' };
  if (/^(string|(var)?char\(\d+\))$/.test(name)) return STRING;
  if (/^interval (year|month)/.test(name)) return { kind: 'year_month_interval', name };
  if (/^interval (day|hour|minute|second)/.test(name)) return { kind: 'day_time_interval', name };
  const collated = /^string collate (\S+)$/.exec(name);
  if (collated) return { kind: 'string', collation: collated[1] };
  const decimal = /^decimal\((\d\d?), *(\d\d?)\)$/.exec(name);
  return decimal ? decimalOf(Number(decimal[1]), Number(decimal[2])) : { kind: 'opaque', name };
}

function fieldFromJson(json: unknown, depth: number): Field {
  if (!isObject(json) || typeof json.name !== 'string') throw new UserError('a field of a struct has no name');
  const { [COLLATIONS_KEY]: collations, ...metadata } = isObject(json.metadata) ? json.metadata : {};
  const collation = isObject(collations) ? collations[json.name] : undefined;
  return {
    name: json.name,
    type:
      typeof collation === 'string'
        ? { kind: 'string', collation: collation.replace(/^\w+\./, '') }
        : typeFromJson(json.type, depth),
    nullable: json.nullable !== false,
    ...(Object.keys(metadata).length > 0 && { metadata }),
  };
}

function fieldToJson({ name, type, nullable, metadata }: Field): unknown {
  const collation = type.kind === 'string' ? type.collation : undefined;
  const provider = collation?.startsWith('UTF8_') ? 'spark' : 'icu';
  const collations = collation && { [COLLATIONS_KEY]: { [name]: `${provider}.${collation}` } };
  return { name, type: typeToJson(type), nullable, metadata: { ...metadata, ...collations } };
}

function isObject(json: unknown): json is Record<string, unknown> {
  return typeof json === 'object' && json !== null;
}
