import { QuickPickItemKind, type Uri, window, workspace } from 'vscode';
import { plain } from '../messages';

const DATA_FILES = '**/*.{json,jsonl,ndjson,csv,tsv,parquet}';
const NOT_DATA = '**/{.*,node_modules,site-packages}/**';
const FILES_OFFERED = 200;

/** Asks for a file or folder of data. Windows and Linux have no dialog that takes either, so the kind comes first. */
export async function pickData(title: string, prompt: string, near?: Uri): Promise<Uri | undefined> {
  const files = await workspace.findFiles(DATA_FILES, NOT_DATA, FILES_OFFERED);
  const items: { label: string; uri?: Uri; folder?: boolean; kind?: QuickPickItemKind; alwaysShow?: boolean }[] = [
    { label: '$(file) Choose a File…', alwaysShow: true },
    { label: '$(folder) Choose a Folder…', folder: true, alwaysShow: true },
    { label: 'in this workspace', kind: QuickPickItemKind.Separator },
    ...files
      .map((uri) => ({ label: plain(workspace.asRelativePath(uri)), uri }))
      .sort((a, b) => a.label.localeCompare(b.label)),
  ];
  const item = await window.showQuickPick(items, { title, placeHolder: prompt, ignoreFocusOut: true });
  if (!item || item.uri) return item?.uri;
  const picked = await window.showOpenDialog({
    title,
    defaultUri: near,
    canSelectFiles: !item.folder,
    canSelectFolders: item.folder,
  });
  return picked?.[0];
}
