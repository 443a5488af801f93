import { type ExtensionContext, Uri, window, workspace } from 'vscode';
import { UserError } from '../../../server/src/base/errors';
import type { SectionId } from '../../../server/src/protocol/language';
import { planGraphRequest } from '../../../server/src/protocol/plans';
import type { Language } from '../language/client';
import { Panel } from '../panel';
import type { GraphCalls, GraphModel } from '../webviews/graph/model';
import { nameOf, planAtCursor, revealPlace } from './documents';

/** While the user types, the graph is drawn again no more often than this. */
const REDRAW_DELAY_MS = 300;

/** The open graphs, one for each plan. */
export class Graphs {
  private readonly panels = new Map<string, Panel<GraphModel, GraphCalls>>();

  constructor(
    private readonly context: ExtensionContext,
    private readonly language: Language,
  ) {}

  /** A lens names its plan, the editor's title names a document, and the palette names nothing. */
  async show(plan: SectionId | Uri | undefined = window.activeTextEditor?.document.uri): Promise<void> {
    if (!plan) throw new UserError('Open a plan or a PySpark job first, or run "Inspect Plan from Clipboard".');
    const id = plan instanceof Uri ? (await planAtCursor(this.language, plan)).id : plan;
    const model = await this.load(id);
    const panel = this.panels.get(keyOf(id)) ?? this.open(id);
    panel.show(model);
    panel.reveal();
  }

  private async load(id: SectionId): Promise<GraphModel> {
    return (await this.language.started()).sendRequest(planGraphRequest, id);
  }

  private open(id: SectionId): Panel<GraphModel, GraphCalls> {
    const panel = new Panel<GraphModel, GraphCalls>(this.context, {
      page: 'graph',
      title: `Graph of ${nameOf(id.uri)}`,
      beside: true,
      calls: { reveal: revealPlace, saveSvg: (svg) => saveSvg(id, svg) },
    });
    let timer: NodeJS.Timeout | undefined;
    const edits = this.language.onDidMark(({ uri }) => {
      if (uri !== id.uri) return;
      clearTimeout(timer);
      // A plan that is half typed, or gone, leaves the last graph standing.
      timer = setTimeout(() => void this.load(id).then((model) => panel.show(model), ignore), REDRAW_DELAY_MS);
    });
    this.panels.set(keyOf(id), panel);
    panel.onDidClose(() => {
      clearTimeout(timer);
      edits.dispose();
      this.panels.delete(keyOf(id));
    });
    return panel;
  }
}

function ignore(): void {}

function keyOf({ uri, index }: SectionId): string {
  return `${index} ${uri}`;
}

async function saveSvg(id: SectionId, svg: string): Promise<void> {
  const source = Uri.parse(id.uri);
  const folder = source.scheme === 'file' ? Uri.joinPath(source, '..') : workspace.workspaceFolders?.[0]?.uri;
  const defaultUri = folder && Uri.joinPath(folder, `${nameOf(id.uri).replace(/\.\w+$/, '')}.svg`);
  const file = await window.showSaveDialog({ title: 'Export the graph', defaultUri, filters: { SVG: ['svg'] } });
  if (file) await workspace.fs.writeFile(file, Buffer.from(svg));
}
