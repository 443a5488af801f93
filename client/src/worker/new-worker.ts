import type { ExtensionContext } from 'vscode';
import { type WorkerOptions, WorkerProcess } from './worker-process';

export function newWorker(context: ExtensionContext, options?: WorkerOptions): WorkerProcess {
  return new WorkerProcess(context.asAbsolutePath('dist/worker.js'), options);
}
