import { BLOCKED, BUSY, type Stream } from '../stream';

/** Each input in turn, which is the order of their tasks. */
export function* concatenate(inputs: readonly Stream[]): Stream {
  for (const input of inputs) yield* input;
}

/** A step of each input in turn, so that none falls behind. It is blocked only when all of them are. */
export function* interleave(inputs: readonly Stream[]): Stream {
  const open = new Set(inputs);
  while (open.size > 0) {
    let isBlocked = true;
    for (const input of open) {
      const { value: event } = input.next();
      if (event === BLOCKED) continue;
      if (!event) open.delete(input);
      isBlocked = false;
      yield event || BUSY;
    }
    if (isBlocked) yield BLOCKED;
  }
}
