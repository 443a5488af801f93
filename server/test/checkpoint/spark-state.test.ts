import { expect, test } from 'vitest';
import { CHECKPOINTS, expectedStates, readState, unpackCheckpoint } from './fixtures';

/** A line of state, as its key and its value. They stay text, since parsing would round longs. */
function entriesOf(lines: readonly string[]) {
  return new Map(
    lines.map((line) => {
      let at = line.indexOf(',"key":');
      const parses = (text: string) => {
        try {
          return Boolean(JSON.parse(text));
        } catch {
          return false;
        }
      };
      do at = line.indexOf(',"value":', at + 1);
      while (!parses(`${line.slice(0, at)}}`));
      return [line.slice(0, at), line.slice(at + ',"value":'.length, -1)];
    }),
  );
}

function differenceOf(earlier: readonly string[], later: readonly string[], suffix = '') {
  const [before, after] = [entriesOf(earlier), entriesOf(later)];
  const line = (key: string, value: string, change: string, old = 'null') =>
    `${key},"value":${value},"change":"${change}","before":${old}${suffix}}`;
  return [
    ...[...after].flatMap(([key, value]) =>
      before.get(key) === value ? [] : line(key, value, before.has(key) ? 'changed' : 'added', before.get(key)),
    ),
    ...[...before].flatMap(([key, value]) => (after.has(key) ? [] : line(key, value, 'removed'))),
  ].sort();
}

test.each(CHECKPOINTS)('%s: every batch, difference and history agrees with Spark', async (name) => {
  const checkpoint = unpackCheckpoint(name);
  const states = expectedStates(checkpoint);
  const batches = [...states.keys()];
  const last = batches.at(-1)!;
  const stateAfter = (batch: number) => states.get(batch) ?? [];
  expect(stateAfter(last)).not.toEqual([]);

  for (const batch of batches) {
    expect(await readState(checkpoint, { batch })).toMatchObject({ lines: stateAfter(batch), damage: [] });
  }
  // A difference shows both of its sides in the newer schema, and Spark shows each in its own.
  if (name.includes('evolved')) return;

  for (const since of batches) {
    expect((await readState(checkpoint, { since })).lines).toEqual(differenceOf(stateAfter(since), stateAfter(last)));
  }
  const history = batches.flatMap((batch) =>
    differenceOf(stateAfter(batch - 1), stateAfter(batch), `,"batch":${batch}`).map((line) =>
      batch > 0 && batch === batches[0] ? line.replace('"change":"added"', '"change":"present"') : line,
    ),
  );
  expect((await readState(checkpoint, { history: true })).lines).toEqual(history.sort());
});
