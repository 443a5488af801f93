import type { Expression } from '../../spark/expression';
import type { Relation } from '../../spark/job';
import { type DataType, INTEGER, VOID } from '../../spark/types';
import type { Attribute, Logical } from '../logical';
import type { CallContext } from './call-context';
import { select } from './columns';
import { type Frame, filtering } from './frame';

const NUMERIC = new Set<DataType['kind']>(['byte', 'short', 'integer', 'long', 'float', 'double', 'decimal']);

/** `dropna`, for which NaN is as missing as null. It is one condition, so the optimizer can't take it apart. */
export function dropNulls(context: CallContext, frame: Frame, step: Relation & { kind: 'dropNulls' }): Logical {
  const columns = step.columns ?? frame.node.output.map(columnNamed);
  const present = columns.map((column): Expression => {
    const value = withoutNaN(column, context.bind(column, frame).type);
    return { kind: 'cast', type: INTEGER, child: call('isnotnull', value) };
  });
  const least = step.keep === 'all' ? columns.length : step.keep;
  return filtering(step, frame.node, context.bind(call('>=', sum(present), integer(least)), frame));
}

/** `fillna`. */
export function fillNulls(context: CallContext, frame: Frame, step: Relation & { kind: 'fillNulls' }): Logical {
  const fills = step.fills.map(({ column, value }) => ({
    target: column && context.bind(column, frame),
    type: context.bind(value, frame).type,
    value,
  }));
  const columns = frame.node.output.map((attribute): Attribute | Expression => {
    const fill = fills.find(({ target }) => !target || (target.kind === 'input' && target.index === attribute.id));
    if (!fill || !(step.fromDict || sameFamily(fill.type, attribute.type))) return attribute;
    const fallback: Expression = { kind: 'cast', child: fill.value, type: attribute.type };
    const child = call('coalesce', withoutNaN(columnNamed(attribute), attribute.type), fallback);
    return { kind: 'alias', child, names: [attribute.name] };
  });
  return select(context, frame, columns, frame.node.open);
}

/** `replace`. */
export function replaceValues(context: CallContext, frame: Frame, step: Relation & { kind: 'replaceValues' }): Logical {
  const targets = step.columns?.map((column) => context.bind(column, frame));
  const [type] = step.pairs.map(({ from }) => context.bind(from, frame).type);
  const columns = frame.node.output.map((attribute): Attribute | Expression => {
    const isTarget = targets?.some((target) => target.kind === 'input' && target.index === attribute.id) ?? true;
    if (!isTarget || !type || !sameFamily(type, attribute.type)) return attribute;
    const column = columnNamed(attribute);
    const branches = step.pairs.flatMap(({ from, to }): Expression[] => [
      call('=', column, from),
      { kind: 'cast', child: to, type: attribute.type },
    ]);
    return { kind: 'alias', child: call('case', ...branches, column), names: [attribute.name] };
  });
  return select(context, frame, columns, frame.node.open);
}

function columnNamed({ name }: { readonly name: string }): Expression {
  return { kind: 'column', path: [name] };
}

function withoutNaN(column: Expression, type: DataType): Expression {
  if (type.kind !== 'float' && type.kind !== 'double') return column;
  return call('case', call('isnan', column), { kind: 'literal', type: VOID, value: null }, column);
}

function sameFamily(a: DataType, b: DataType): boolean {
  return a.kind === b.kind || (NUMERIC.has(a.kind) && NUMERIC.has(b.kind));
}

/** Balanced, so that a wide table doesn't make a deep expression. */
function sum(terms: readonly Expression[]): Expression {
  const half = terms.length >> 1;
  return half === 0 ? (terms[0] ?? integer(0)) : call('+', sum(terms.slice(0, half)), sum(terms.slice(half)));
}

function integer(value: number): Expression {
  return { kind: 'literal', type: INTEGER, value };
}

function call(name: string, ...args: Expression[]): Expression {
  return { kind: 'call', name, args };
}
