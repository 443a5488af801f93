import { UserError } from '../../base/errors';
import type { Expression } from '../../spark/expression';
import { parseExpression } from '../../spark/sql';
import type { Call } from '../python/site';
import { show } from '../python/text';
import { Unknown, type Value } from '../python/values';
import { Frame } from './frame';
import { Reader } from './reader';
import { type Spark, streamingOf } from './spark';
import { aggregates, withUdfs } from './sql-text';
import { selection } from './transformations';

const TOKEN = /--.*|\/\*[^]*?\*\/|'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|\bgroup\s+by\b|\w+|[^]/gi;
const CLAUSE = /^(?:select|from|where|group\s+by)$/i;
const SOURCE = /^(stream\b\s*\(?\s*)?([\w.`]+)\s*\)?(?:\s+(?:as\s+)?(\w+))?$/i;
const SETTING = /^set\s+([\w.]+)\s*=\s*(.*)$/is;
/** A run samples or captures the catalog's tables, so it doesn't matter whether they exist. */
const PREPARATION =
  /^(?:use|show|describe|create\s+(?:catalog|schema|database|volume|table)\s+if\s+not\s+exists)\b(?![^]*\bselect\b)/i;

/** `spark.sql(text)`. */
export function readStatement(spark: Spark, call: Call): Value {
  const given = show(call.argument(0, 'sqlQuery') ?? null);
  const whole = given instanceof Unknown ? given.facts.template : given;
  call.machine.spend(call.node, whole.length >> 3);
  const text = whole
    .replace(TOKEN, (token) => (/^(?:--|\/\*)/.test(token) ? ' ' : token))
    .trim()
    .replace(/\s*;$/, '');
  const isPlain = typeof given === 'string' && call.operands.length === 1;
  const [, name, setting] = SETTING.exec(text) ?? [];
  if (name) spark.config.setPair(name, isPlain ? (setting ?? '') : call.unknown(given), call);
  else if (!/^\(*\s*(?:select|with)\b/i.test(text) && !PREPARATION.test(text)) {
    call.refuse(`Streamlens doesn't run this statement: ${text.split(/\s+/, 2).join(' ')}.`, given);
  }
  return (isPlain ? readSelect(text, spark, call) : undefined) ?? opaqueResult(text, spark, call);
}

/** A result that derives in some way from the views that the statement names. */
function opaqueResult(text: string, spark: Spark, call: Call): Frame {
  const named = [...new Set(text.toLowerCase().match(/\w+/g))].map((word) => spark.views.get(word));
  const inputs = [...named, ...call.operands].filter((each) => each instanceof Frame).map((frame) => frame.relation);
  // A name that isn't known here may be a view of a stream.
  const streaming = /\bstream\b/i.test(text) || streamingOf(inputs) || undefined;
  return new Frame(
    spark,
    spark.relation(
      call,
      { kind: 'opaque', inputs, reason: 'Streamlens follows only a SELECT from one table or view' },
      streaming,
    ),
  );
}

/** The items of each clause, cut at the commas outside brackets. */
function splitClauses(text: string): Map<string, string[]> | undefined {
  const clauses = new Map<string, string[]>();
  let items: string[] | undefined;
  let depth = 0;
  for (const [token] of text.matchAll(TOKEN)) {
    if (depth === 0 && CLAUSE.test(token)) {
      const name = token.toLowerCase().replace(/\s.*/s, '');
      if (clauses.has(name)) return undefined;
      items = [''];
      clauses.set(name, items);
    } else if (!items) return undefined;
    else if (depth === 0 && token === ',') items.push('');
    else {
      depth += Number(token === '(' || token === '[') - Number(token === ')' || token === ']');
      items[items.length - 1] += token;
    }
  }
  return clauses;
}

function readSelect(text: string, spark: Spark, call: Call): Frame | undefined {
  const clauses = splitClauses(text);
  const [first = '', ...others] = clauses?.get('select') ?? [];
  const [, stream, table, alias] = SOURCE.exec(clauses?.get('from')?.join().trim() ?? '') ?? [];
  const isDistinct = /^\s*distinct\b/i.test(first);
  const parse = (items: readonly string[] = []): Expression[] =>
    items.map((item) => withUdfs(parseExpression(item, call.span), spark));
  let parts: Expression[][];
  try {
    parts = [[first.replace(/^\s*distinct\b/i, ''), ...others], clauses?.get('where'), clauses?.get('group')].map(
      parse,
    );
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
  const [columns = [], [condition] = [], groups = []] = parts;
  if (!table || (isDistinct && (groups.length > 0 || columns.some((column) => column.kind === 'star'))))
    return undefined;

  // A plain name that isn't known here may be a view of a stream, made by code that wasn't followed.
  if (!stream && !table.includes('.') && !spark.views.get(table.toLowerCase())) return undefined;
  const source = new Reader(spark, stream !== undefined).table(table.replaceAll('`', ''), call);
  if (!(source instanceof Frame)) return undefined;
  let frame = source.next(call, {
    kind: 'alias',
    input: source.relation,
    name: alias ?? table.split('.').at(-1) ?? table,
  });
  if (condition) frame = frame.next(call, { kind: 'filter', input: frame.relation, condition });
  // Unlike the `distinct` method, SQL's DISTINCT is an aggregation.
  if (isDistinct)
    return frame.next(call, { kind: 'aggregate', input: frame.relation, groups: columns, aggregates: [] });
  return groups.length > 0
    ? groupBy(frame, groups, columns, call)
    : frame.next(call, selection(frame.relation, columns));
}

function groupBy(frame: Frame, keys: readonly Expression[], columns: readonly Expression[], call: Call): Frame {
  const groups = keys.flatMap((key) => {
    if (key.kind === 'literal') return columns[Number(key.value) - 1] ?? key;
    const name = key.kind === 'column' ? key.path.join('.').toLowerCase() : undefined;
    if (name === 'all') return columns.filter((column) => !aggregates(column));
    return columns.find((column) => column.kind === 'alias' && column.names[0]?.toLowerCase() === name) ?? key;
  });
  const grouped = frame.next(call, {
    kind: 'aggregate',
    input: frame.relation,
    groups,
    aggregates: columns.filter(aggregates),
  });
  return grouped.next(call, {
    kind: 'opaque',
    inputs: [grouped.relation],
    reason: "Streamlens doesn't follow the columns of a GROUP BY",
  });
}
