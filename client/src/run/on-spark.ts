import { basename } from 'node:path';
import { type CancellationTokenSource, type OutputChannel, window } from 'vscode';
import { UserError } from '../../../server/src/base/errors';
import { type RunRequest, runOnSparkRequest, sparkOutputNotification } from '../../../server/src/protocol/run';
import { plain, withCancel } from '../messages';
import type { WorkerProcess } from '../worker/worker-process';

let channel: OutputChannel | undefined;

/** Hands the job to `spark-submit`, and shows what that prints in the Output panel. */
export async function handToSpark(
  worker: WorkerProcess,
  request: RunRequest,
  running: CancellationTokenSource,
): Promise<void> {
  const name = basename(request.file);
  const output = (channel ??= window.createOutputChannel('Streamlens: Spark'));
  output.show(true);
  worker.onNotification(sparkOutputNotification, (text) => output.append(text));
  const exitCode = await withCancel(
    `Running ${name} on Spark`,
    (_, token) => worker.request(runOnSparkRequest, request, token),
    running,
  );
  if (running.token.isCancellationRequested) return;
  if (exitCode !== 0)
    throw new UserError(`spark-submit ended ${name} with exit code ${exitCode}. The Output panel has its log.`);
  void window.showInformationMessage(plain(`Spark finished ${name}.`));
}
