import { basename, dirname } from 'node:path';
import {
  EventEmitter,
  type ExtensionContext,
  ThemeIcon,
  type TreeDataProvider,
  TreeItem,
  TreeItemCollapsibleState,
  workspace,
} from 'vscode';
import { describeError } from '../../../server/src/base/errors';
import { countOf } from '../../../server/src/base/wording';
import { type OperatorOverview, overviewRequest, type StoreOverview } from '../../../server/src/protocol/state';
import type { StateTarget } from '../webviews/state/model';
import { newWorker } from '../worker/new-worker';

const STORAGE_KEY = 'checkpoints';

export class CheckpointItem extends TreeItem {
  constructor(readonly checkpoint: string) {
    super(basename(checkpoint), TreeItemCollapsibleState.Expanded);
    this.id = this.tooltip = checkpoint;
    this.description = dirname(workspace.asRelativePath(checkpoint)).replace(/^\.$/, '');
    this.iconPath = new ThemeIcon('database');
    this.contextValue = 'checkpoint';
  }
}

type Item = TreeItem & { readonly children?: Item[] };

/** The checkpoints that were opened in this workspace, with their operators and stores. */
export class CheckpointTree implements TreeDataProvider<Item> {
  private readonly changes = new EventEmitter<void>();
  readonly onDidChangeTreeData = this.changes.event;

  constructor(private readonly context: ExtensionContext) {}

  async add(checkpoint: string): Promise<void> {
    if (!this.checkpoints.includes(checkpoint)) await this.store([...this.checkpoints, checkpoint]);
  }

  remove(checkpoint: string): Promise<void> {
    return this.store(this.checkpoints.filter((other) => other !== checkpoint));
  }

  refresh(): void {
    this.changes.fire();
  }

  getTreeItem(item: Item): TreeItem {
    return item;
  }

  async getChildren(parent?: Item): Promise<Item[]> {
    if (!parent) return this.checkpoints.map((checkpoint) => new CheckpointItem(checkpoint));
    return parent instanceof CheckpointItem ? this.contents(parent.checkpoint) : (parent.children ?? []);
  }

  private async contents(checkpoint: string): Promise<Item[]> {
    const worker = newWorker(this.context);
    try {
      const { operators } = await worker.request(overviewRequest, { checkpoint });
      const health = {
        label: 'Health',
        iconPath: new ThemeIcon('pulse'),
        command: show({ checkpoint, tab: 'health' }),
      };
      return [...operators.map((operator) => operatorItem(checkpoint, operator)), health];
    } catch (error) {
      return [{ label: describeError(error), iconPath: new ThemeIcon('error') }];
    } finally {
      worker.dispose();
    }
  }

  private get checkpoints(): readonly string[] {
    return this.context.workspaceState.get(STORAGE_KEY, []);
  }

  private async store(checkpoints: readonly string[]): Promise<void> {
    await this.context.workspaceState.update(STORAGE_KEY, checkpoints);
    this.refresh();
  }
}

function operatorItem(checkpoint: string, { id, label, partitions, stores }: OperatorOverview): Item {
  const storeItem = ({ name, description }: StoreOverview): Item => ({
    label: name,
    description,
    iconPath: new ThemeIcon('table'),
    command: show({ checkpoint, tab: 'state', store: { operator: id, store: name } }),
  });
  return {
    label,
    description: `operator ${id}, ${countOf(partitions, 'partition')}`,
    iconPath: new ThemeIcon('symbol-method'),
    collapsibleState: TreeItemCollapsibleState.Expanded,
    children: stores.map(storeItem),
  };
}

function show(target: StateTarget): TreeItem['command'] {
  return { title: 'Show', command: 'streamlens.showState', arguments: [target] };
}
