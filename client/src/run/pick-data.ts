import { basename, dirname } from 'node:path';
import { type QuickPickItem, QuickPickItemKind, ThemeIcon, Uri, window, workspace } from 'vscode';
import { countOf } from '../../../server/src/base/wording';
import { plain } from '../messages';

const DATA_FILES = '**/*.{json,jsonl,ndjson,csv,tsv,parquet}';
const NOT_DATA = '**/{.*,node_modules,site-packages}/**';
const FILES_OFFERED = 1000;

interface Item extends QuickPickItem {
  readonly path?: string;
}

const ANY_FILE: Item = { label: 'Choose a File…', iconPath: new ThemeIcon('search'), alwaysShow: true };
const ANY_FOLDER: Item = { label: 'Choose a Folder…', iconPath: new ThemeIcon('search'), alwaysShow: true };

/** Asks for a file or folder of data. Windows and Linux have no dialog that takes either, so each has its own. */
export async function pickData(title: string, prompt: string, near?: Uri): Promise<Uri | undefined> {
  const item = await window.showQuickPick(choices(), { title, placeHolder: prompt, ignoreFocusOut: true });
  if (!item) return undefined;
  if (item.path) return Uri.file(item.path);
  const picked = await window.showOpenDialog({
    title,
    defaultUri: near,
    canSelectFiles: item === ANY_FILE,
    canSelectFolders: item === ANY_FOLDER,
  });
  return picked?.[0];
}

/** The workspace's data. A `part-` file is offered only with the rest of its folder. */
async function choices(): Promise<Item[]> {
  const files = (await workspace.findFiles(DATA_FILES, NOT_DATA, FILES_OFFERED)).map((uri) => uri.fsPath).sort();
  const counts = new Map<string, number>();
  for (const file of files) counts.set(dirname(file), (counts.get(dirname(file)) ?? 0) + 1);
  const isRoot = (folder: string): boolean => workspace.getWorkspaceFolder(Uri.file(folder))?.uri.fsPath === folder;
  const item = (path: string, icon: string, description?: string): Item => ({
    path,
    label: plain(workspace.asRelativePath(path)),
    iconPath: new ThemeIcon(icon),
    description,
  });
  return [
    ANY_FILE,
    ANY_FOLDER,
    { label: 'in this workspace', kind: QuickPickItemKind.Separator },
    ...[...counts]
      .filter(([folder]) => !isRoot(folder))
      .map(([folder, count]) => item(folder, 'files', countOf(count, 'file'))),
    ...files.filter((file) => !basename(file).startsWith('part-')).map((file) => item(file, 'table')),
  ];
}
