import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { flattenPlan } from '../../src/spark/plan';
import { FIXTURES } from '../helpers';
import { planned } from './plan';

// Recorded from Spark 4.1 by server/scripts/record-planner-cases.py.
const cases = JSON.parse(readFileSync(join(FIXTURES, 'planner/cases.json'), 'utf8'));

const outline = (node, depth = 0) => [
  ' '.repeat(depth) + node.name,
  ...node.children.flatMap((child) => outline(child, depth + 1)),
];

test.for(cases)('$name', async ({ stream, mode, operators, eventTimes }) => {
  const { root } = await planned(stream, mode);
  // The placeholder for a transformWithState's initial state is no operator.
  expect(outline(root)).toEqual(operators.filter((line) => line.trim() !== 'PlanLater'));
  const dedups = flattenPlan(root).filter((node) => node.name.startsWith('StreamingDedup'));
  expect(dedups.map(({ step }) => step.eventTime !== undefined)).toEqual(eventTimes);
});
