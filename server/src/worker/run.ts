import type { MessageConnection } from 'vscode-jsonrpc';
import {
  composeJob,
  describeData,
  prepareRun,
  resetScratch,
  runEvent,
  runJob,
  runOnSpark,
  sparkOutput,
} from '../protocol/run';
import { answer } from './answer';

/** The runtime is loaded on first use, since a worker that only views state never needs it. */
export function serveRun(connection: MessageConnection): void {
  answer(connection, prepareRun, async (request) =>
    request.mode === 'spark'
      ? (await import('../runtime/on-spark')).prepareHandOver(request)
      : (await import('../runtime/run-job')).prepareRun(request),
  );
  answer(connection, runJob, async (request, signal) => {
    const runtime = await import('../runtime/run-job');
    return runtime.runJob(request, { event: (event) => void connection.sendNotification(runEvent, event) }, signal);
  });
  answer(connection, runOnSpark, async (request, signal) => {
    const runtime = await import('../runtime/on-spark');
    return runtime.runOnSpark(request, signal, (text) => void connection.sendNotification(sparkOutput, text));
  });
  answer(connection, resetScratch, async (request) => {
    const { Scratch } = await import('../runtime/scratch');
    await new Scratch(request).reset();
  });
  answer(connection, describeData, async ({ path }) => (await import('../runtime/new-job')).describeData(path));
  answer(connection, composeJob, async (spec) => (await import('../runtime/new-job')).composeJob(spec));
}
