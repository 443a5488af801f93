import { basename } from 'node:path';
import { type ExtensionContext, type Uri, window, workspace } from 'vscode';
import { OverviewRequest } from '../../../server/src/protocol/state';
import { addCommands } from '../messages';
import { Panel } from '../panel';
import type { StateCalls, StateModel } from '../webviews/state/model';
import { type CheckpointItem, CheckpointTree } from './checkpoint-tree';
import { StateSession } from './state-session';

export function registerState(context: ExtensionContext): void {
  const tree = new CheckpointTree(context);
  const viewers = new Map<string, Panel<StateModel, StateCalls>>();

  function show(model: StateModel, session = new StateSession(context)): void {
    const { checkpoint } = model;
    let viewer = viewers.get(checkpoint);
    if (viewer) {
      session.worker.dispose();
      viewer.reveal();
    } else {
      viewer = new Panel(context, { page: 'state', title: `State: ${basename(checkpoint)}`, calls: session.calls });
      viewers.set(checkpoint, viewer);
      viewer.onDidClose(() => {
        viewers.delete(checkpoint);
        session.worker.dispose();
      });
    }
    viewer.show(model);
  }

  async function open(folder?: Uri): Promise<void> {
    folder ??= await pickFolder();
    if (!folder) return;
    const session = new StateSession(context);
    try {
      // The checkpoint may be just inside or around the folder that was picked.
      const { checkpoint } = await session.worker.request(OverviewRequest, { checkpoint: folder.fsPath });
      show({ checkpoint }, session);
      await tree.add(checkpoint);
    } catch (error) {
      session.worker.dispose();
      throw error;
    }
  }

  context.subscriptions.push(window.registerTreeDataProvider('streamlens.checkpoints', tree));
  addCommands(context, {
    openCheckpoint: open,
    showState: (model: StateModel) => show(model),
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
