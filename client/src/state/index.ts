import { basename, resolve } from 'node:path';
import { type ExtensionContext, type Uri, window, workspace } from 'vscode';
import { addCommands } from '../messages';
import { Panel } from '../panel';
import type { StateCalls, StateModel, StateTarget } from '../webviews/state/model';
import { type CheckpointItem, CheckpointTree } from './checkpoint-tree';
import { StateSession } from './state-session';

export function registerState(context: ExtensionContext): void {
  const tree = new CheckpointTree(context);
  const viewers = new Map<string, Panel<StateModel, StateCalls>>();

  function openViewer(checkpoint: string): Panel<StateModel, StateCalls> {
    const { calls, worker } = new StateSession(context);
    const viewer = new Panel<StateModel, StateCalls>(context, {
      page: 'state',
      title: `State: ${basename(checkpoint)}`,
      calls,
    });
    viewers.set(checkpoint, viewer);
    viewer.onDidClose(() => {
      viewers.delete(checkpoint);
      worker.dispose();
    });
    // This also starts the worker while the page loads. The page asks again, and shows any error.
    calls.overview(checkpoint).then(
      (found) => tree.add(found.checkpoint),
      () => {},
    );
    return viewer;
  }

  function show(target: StateTarget): void {
    viewers.get(target.checkpoint)?.reveal();
    const viewer = viewers.get(target.checkpoint) ?? openViewer(target.checkpoint);
    viewer.show({ ...target, shortPath: workspace.asRelativePath(target.checkpoint) });
  }

  async function open(folder?: Uri): Promise<void> {
    folder ??= await pickFolder();
    if (folder) show({ checkpoint: resolve(folder.fsPath) });
  }

  context.subscriptions.push(window.registerTreeDataProvider('streamlens.checkpoints', tree));
  addCommands(context, {
    openCheckpoint: open,
    showState: show,
    refreshCheckpoints: () => tree.refresh(),
    removeCheckpoint: (item: CheckpointItem) => tree.remove(item.checkpoint),
  });
}

async function pickFolder(): Promise<Uri | undefined> {
  const picked = await window.showOpenDialog({
    title: 'Open Checkpoint',
    defaultUri: workspace.workspaceFolders?.[0]?.uri,
    canSelectFiles: false,
    canSelectFolders: true,
  });
  return picked?.[0];
}
