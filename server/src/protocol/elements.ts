import { fromUtf8, toUtf8 } from '../base/utf8';
import { frame, isFramed, unframe } from './framing';

export type Encoding = 'framed' | 'arrow';

/** From this many elements on, Arrow's fixed cost pays for itself. `npm run bench transport` measures it. */
export const ARROW_FROM_ELEMENTS = 1000;

/** Packs plain JSON values for the way from the worker to the editor. */
export async function packElements(
  elements: readonly unknown[],
  encoding: Encoding = elements.length < ARROW_FROM_ELEMENTS ? 'framed' : 'arrow',
): Promise<Uint8Array> {
  if (encoding === 'framed') return frame(elements.map((element) => toUtf8(JSON.stringify(element))));
  return (await import('./arrow-elements')).toArrow(elements);
}

export async function unpackElements<Element>(bytes: Uint8Array): Promise<Element[]> {
  if (isFramed(bytes)) return unframe(bytes).map((element) => JSON.parse(fromUtf8(element)) as Element);
  return (await import('./arrow-elements')).fromArrow(bytes) as Element[];
}
