import type { Span } from '../base/span';
import { type Bound, flattenBound, replaceInputs } from '../expressions/bound';
import { foreign } from '../expressions/calls';
import { findFunction } from '../expressions/functions';
import { missingKernel } from '../expressions/vector';
import type { FunctionUse, PlanNode } from '../spark/plan';
import { containsType, UNKNOWN } from '../spark/types';
import { type Attribute, type Logical, watermarkDelay } from './logical';
import type { Operator, Step } from './operator';

/** An operator whose columns still have their ids, for the operators above it to find. */
export interface Lowered extends Operator {
  readonly children: readonly Lowered[];
  readonly output: readonly Attribute[];
}

export const PASS: Step = { kind: 'pass' };

export interface OperatorParts extends Pick<PlanNode, 'format' | 'keys' | 'hint'> {
  readonly args?: string;
  readonly step?: Step;
  /** What it evaluates, with inputs by position. */
  readonly evaluates?: readonly Bound[];
  /** By default, that of its first child. */
  readonly output?: readonly Attribute[];
  readonly span?: Span;
}

export function makeOperator(
  name: string,
  node: Pick<Logical, 'calls'>,
  children: readonly Lowered[],
  parts: OperatorParts = {},
): Lowered {
  const { evaluates = [], step = PASS, output = children[0]?.output ?? [], ...facts } = parts;
  const [relation, ...merged] = node.calls;
  const expressions = evaluates.flatMap(flattenBound);
  const obstacle = expressions.findLast((part) => part.kind === 'foreign');
  const collated = facts.keys?.find(({ type }) =>
    containsType(type, (part) => 'collation' in part && !!part.collation),
  );
  const refusal =
    step.kind === 'unsupported'
      ? step.reason
      : (obstacle?.reason ??
        (collated && `The key ${collated.name} has a collation, which the bundled runtime doesn't compare by.`));
  const slow = evaluates.map(missingKernel).find((part) => part !== undefined);
  return {
    name,
    args: '',
    span: relation.span,
    ...facts,
    relation,
    merged,
    children,
    output,
    outputTypes: output.map((column) => column.type),
    step: refusal === undefined ? step : { kind: 'unsupported', reason: refusal, span: obstacle?.span },
    functions: expressions.flatMap(functionUse),
    runtime: { refusal, missingKernel: slow && { name: 'name' in slow ? slow.name : slow.kind, span: slow.span } },
  };
}

export function unsupported(what: string): Step {
  return { kind: 'unsupported', reason: `The bundled runtime doesn't run ${what}.` };
}

export function positionOf(id: number, columns: readonly Attribute[]): number {
  return columns.findIndex((column) => column.id === id);
}

/** The expression with its inputs named by position, not by id. */
export function positional(expression: Bound, columns: readonly Attribute[]): Bound {
  return replaceInputs(expression, (input) => {
    const index = positionOf(input.index, columns);
    if (index >= 0) return { ...input, index };
    return foreign('unknown', [], UNKNOWN, "The source's columns aren't known.", input.span);
  });
}

export function keyColumns(
  keys: readonly Bound[],
  names: readonly string[],
  columns: readonly Attribute[],
): PlanNode['keys'] {
  return keys.map((key, i) => {
    const column = key.kind === 'input' ? columns[positionOf(key.index, columns)] : undefined;
    return { name: names[i]!, type: key.type, eventTime: column !== undefined && watermarkDelay(column) !== undefined };
  });
}

function functionUse(part: Bound): FunctionUse[] {
  if (!('args' in part) || part.name === 'unknown') return [];
  // Field access and the like are calls to Streamlens, but no functions to Spark.
  if (findFunction(part.name)?.definition.internal) return [];
  const udf = part.kind === 'foreign' ? part.udf : undefined;
  return [
    { name: part.name, udf, argumentTypes: part.args.map(({ type }) => type), resultType: part.type, span: part.span },
  ];
}
