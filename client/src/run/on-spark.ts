import { basename } from 'node:path';
import { type OutputChannel, ProgressLocation, window } from 'vscode';
import { UserError } from '../../../server/src/base/errors';
import { type RunRequest, runOnSpark, sparkOutput } from '../../../server/src/protocol/run';
import { plain } from '../messages';
import type { WorkerProcess } from '../worker/worker-process';

let channel: OutputChannel | undefined;

/** Hands the job to `spark-submit`, and shows what that prints in the Output panel. */
export async function handToSpark(worker: WorkerProcess, request: RunRequest): Promise<void> {
  const name = basename(request.file);
  const output = (channel ??= window.createOutputChannel('Streamlens: Spark'));
  output.show(true);
  worker.onNotification(sparkOutput, (text) => output.append(text));
  const options = {
    location: ProgressLocation.Notification,
    title: plain(`Running ${name} on Spark`),
    cancellable: true,
  };
  await window.withProgress(options, async (_, token) => {
    const exitCode = await worker.request(runOnSpark, request, token);
    if (token.isCancellationRequested) return;
    if (exitCode !== 0)
      throw new UserError(`spark-submit ended ${name} with exit code ${exitCode}. The Output panel has its log.`);
    void window.showInformationMessage(plain(`Spark finished ${name}.`));
  });
}
