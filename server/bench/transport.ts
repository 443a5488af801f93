import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { RequestType } from 'vscode-jsonrpc';
import { WorkerProcess } from '../../client/src/worker/worker-process';
import { formatCount } from '../src/base/wording';
import { ARROW_FROM_ELEMENTS, unpackElements } from '../src/protocol/elements';
import { median, printRow } from './table';
import type { ListOrder } from './transport-worker';

const COUNTS = [1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 100_000];
const SHAPES = ['ListState elements', 'rows of state'] as const;
const listRequest = new RequestType<ListOrder, Uint8Array, void>('list');

/** Times a list from the request to its parsed elements, across the editor's process boundary. */
export async function run(): Promise<void> {
  const outfile = fileURLToPath(new URL('../../.cache/transport-worker.cjs', import.meta.url));
  const entry = fileURLToPath(new URL('transport-worker.ts', import.meta.url));
  await build({ entryPoints: [entry], outfile, bundle: true, platform: 'node' });
  const worker = new WorkerProcess(outfile);

  async function time(order: ListOrder): Promise<number> {
    const start = performance.now();
    const { length } = await unpackElements(await worker.request(listRequest, order));
    if (length !== order.count) throw new Error(`${length} of ${order.count} elements arrived.`);
    return performance.now() - start;
  }

  for (const shape of SHAPES) {
    printRow([shape, 'Framed, ms', 'Arrow IPC, ms', 'Arrow / framed', 'Sent as']);
    printRow(['---:', '---:', '---:', '---:', '---']);
    for (const count of COUNTS) {
      const times = { framed: [] as number[], arrow: [] as number[] };
      // Taking turns spreads any other load on the machine over both.
      for (let round = 0; round < Math.min(401, 7 + 200_000 / count); round++) {
        for (const encoding of ['framed', 'arrow'] as const)
          times[encoding].push(await time({ shape, count, encoding }));
      }
      const [framed, arrow] = [median(times.framed, Number), median(times.arrow, Number)];
      const figures = [framed, arrow, arrow / framed].map((figure) => figure.toFixed(2));
      printRow([formatCount(count), ...figures, count < ARROW_FROM_ELEMENTS ? 'framed' : 'Arrow']);
    }
    console.log();
  }
  worker.dispose();
}
