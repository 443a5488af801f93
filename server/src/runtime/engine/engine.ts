import { setFlagsFromString } from 'node:v8';
import type { BatchRequest, Engine, EnginePlan } from './contract';
import { type BatchInput, type Division, divide } from './division';
import { loadProgram, type Program } from './program';
import { mergeTallies } from './tally';
import { Crew } from './threads/crew';
import { loadingBytes, machineMemory, threadsFor, workBytes } from './threads/sizing';
import { traceRoom } from './trace';

const LARGE_BATCH_ROWS = 100_000;

/** Checks the options of the plan's readers and writers. Nothing is written until the first batch. */
export async function startEngine(plan: EnginePlan): Promise<Engine> {
  const program = await loadProgram(plan);
  const room = traceRoom(plan.traceRows);
  const stateBytes = plan.state.memoryBytes ?? machineMemory() / 2;
  let crew: Crew | undefined;
  let bytesDone = 0;
  /** The next batch as it was foreseen. Its claims stand for what the crew has read ahead. */
  let upcoming: Division | undefined;

  async function prepare(batch: BatchInput): Promise<{ division: Division; crew: Crew }> {
    const division = divide(program, batch, upcoming);
    const bytes = workBytes(program, division) + (crew ? 0 : loadingBytes(plan.state));
    const threads = plan.threads ?? threadsFor(plan, bytes, bytesDone + bytes);
    // State moves to new owners by way of the checkpoint, which only twice the threads are worth.
    if (crew && threads < crew.size * 2) return { division, crew };
    await crew?.close();
    division.claims.fill(0);
    return { division, crew: (crew = new Crew(program, threads, stateBytes)) };
  }

  function foresee({ batchId, timestampMs, upcomingFiles }: BatchRequest): Division | undefined {
    try {
      return upcomingFiles && divide(program, { batchId: batchId + 1, timestampMs, files: upcomingFiles });
    } catch {
      // A file that can't be read fails its own batch, when that comes.
      return undefined;
    }
  }

  return {
    async load(batchId, files) {
      const { division, crew } = await prepare({ batchId, files, timestampMs: Date.now() });
      upcoming = division;
      // With nothing to read, there is no need to wait until the other threads have started.
      if (batchId > 0) await crew.tendState('load', batchId);
    },

    async runBatch(request, signal, onRowsRead) {
      const { division, crew } = await prepare(request);
      bytesDone += workBytes(program, division);
      upcoming = foresee(request);
      signal?.throwIfAborted();
      const rowsRead = new BigInt64Array(new SharedArrayBuffer(8));
      const work = { request, division, upcoming, traceRoom: room, rowsRead };
      const onStep = (): void => {
        const rows = Number(Atomics.load(rowsRead, 0));
        if (rows > LARGE_BATCH_ROWS) spaceOutCollections(program);
        onRowsRead?.(rows);
      };
      const stop = (): void => crew.stop();
      signal?.addEventListener('abort', stop);
      try {
        return mergeTallies(program, await crew.runBatch(work, onStep), room);
      } catch (error) {
        signal?.throwIfAborted();
        throw error;
      } finally {
        signal?.removeEventListener('abort', stop);
      }
    },

    maintain: async (committedBatchId) => await crew?.tendState('maintain', committedBatchId + 1),
    close: async () => await crew?.close(),
  };
}

let areCollectionsSpaced = false;

/**
 * V8 counts column buffers against a limit that it sets by the size of its own heap. Without row objects
 * that heap is tiny, and a full collection would follow every few chunks. The flag is set late, since
 * a thread that starts after it can't use Node's code cache.
 */
function spaceOutCollections({ operators }: Program): void {
  if (areCollectionsSpaced || operators.some(({ path }) => path === 'row')) return;
  areCollectionsSpaced = true;
  setFlagsFromString('--heap-growing-percent=1000');
}
