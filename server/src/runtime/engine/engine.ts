import { availableParallelism, totalmem } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { flattenPlan } from '../../spark/plan';
import type { BatchRequest, Engine, EnginePlan } from './contract';
import { sharedInts } from './keys/key-batch';
import { tasksOf } from './operators/scan';
import { loadProgram, type Program } from './program';
import { sum } from './stream';
import { mergeTallies } from './tally';
import { Crew } from './threads/crew';
import type { Work } from './threads/member';
import { traceRoom } from './trace';

/** A thread takes about as long to start as this much input takes to process. */
const BYTES_PER_THREAD = 6 * 1024 * 1024;
/** Every pair of threads has a channel, and each may hold a task's rows. */
const MOST_THREADS = 32;

/** Checks the options of the plan's readers and writers. Nothing is written until the first batch. */
export async function startEngine(plan: EnginePlan): Promise<Engine> {
  const program = await loadProgram(plan);
  const room = traceRoom(plan.traceRows);
  const stateBytes = plan.state.memoryBytes ?? machineMemory() / 2;
  let crew: Crew | undefined;

  async function crewFor(files: BatchRequest['files']): Promise<Crew> {
    const inputBytes = sum(Object.values(files).flat(), (file) => file.size);
    if (inputBytes > BYTES_PER_THREAD && isVectorized(program)) spaceOutCollections();
    const threads = plan.threads ?? threadsFor(plan, inputBytes);
    if (crew && threads < crew.size * 2) return crew;
    // State moves to new owners by way of the checkpoint, which only twice the threads are worth.
    await crew?.close();
    return (crew = new Crew(program, threads, stateBytes));
  }

  return {
    async load(batchId, files) {
      const crew = await crewFor(files);
      // With nothing to read, there is no need to wait until the other threads have started.
      if (batchId > 0) await crew.tendState('load', batchId);
    },
    async runBatch(request, signal, onRowsRead) {
      const crew = await crewFor(request.files);
      signal?.throwIfAborted();
      const work = { ...divideWork(program, request), traceRoom: room };
      const stop = (): void => crew.stop();
      signal?.addEventListener('abort', stop);
      try {
        const tallies = await crew.runBatch(work, () => onRowsRead?.(Number(Atomics.load(work.rowsRead, 0))));
        return mergeTallies(program, tallies, room);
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

function divideWork({ plan, scans }: Program, request: BatchRequest): Omit<Work, 'traceRoom'> {
  return {
    request,
    tasks: scans.map(({ step, reader }) =>
      tasksOf(reader, (step.streaming ? request.files[step.source] : plan.sources[step.source]!.files) ?? []),
    ),
    claims: sharedInts(scans.length),
    rowsRead: new BigInt64Array(new SharedArrayBuffer(8)),
  };
}

/** About how much larger a table is in memory than in its files. */
const EXPANSION = 8;

function threadsFor({ sources }: EnginePlan, inputBytes: number): number {
  const staticBytes = sum(Object.values(sources), ({ files = [] }) => sum(files, (file) => file.size));
  // Each thread has its own copy of the static tables.
  const copiesThatFit = machineMemory() / 4 / (staticBytes * EXPANSION);
  const threads = Math.min(availableParallelism(), MOST_THREADS, inputBytes / BYTES_PER_THREAD, copiesThatFit);
  return Math.max(1, Math.floor(threads));
}

function isVectorized({ root, outputs }: Program): boolean {
  const roots = [root, ...outputs.flatMap((output) => output.root ?? [])];
  return roots.flatMap(flattenPlan).every(({ path }) => path === 'vectorized');
}

/**
 * V8 counts column buffers against a limit that it sets by the size of its own heap. Without row objects
 * that heap is tiny, and a full collection would follow every few chunks.
 */
function spaceOutCollections(): void {
  setFlagsFromString('--heap-growing-percent=1000');
}

/** A container may allow less than the machine has. */
function machineMemory(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity);
}
