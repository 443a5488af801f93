import { commands, type ExtensionContext, Uri, workspace } from 'vscode';
import { addCommands } from './messages';

/** The walkthrough's commands. */
export function registerSamples(context: ExtensionContext): void {
  const open = (command: string, name: string) => async (): Promise<void> => {
    await commands.executeCommand(command, Uri.joinPath(await samplesFolder(context), name));
  };
  addCommands(context, {
    openSamplePlan: open('vscode.open', 'udf-fallback.plan'),
    openSampleMistake: open('vscode.open', 'clicks_to_delta.py'),
    openSampleJob: open('vscode.open', 'dedup_orders.py'),
    openSampleCheckpoint: open('streamlens.openCheckpoint', 'checkpoint'),
  });
}

/** A copy of the examples, which the user may edit and an update leaves alone. */
async function samplesFolder({ extensionUri, globalStorageUri }: ExtensionContext): Promise<Uri> {
  const folder = Uri.file(Uri.joinPath(globalStorageUri, 'examples').fsPath);
  const exists = await workspace.fs.stat(folder).then(Boolean, () => false);
  if (!exists) await workspace.fs.copy(Uri.joinPath(extensionUri, 'examples'), folder);
  return folder;
}
