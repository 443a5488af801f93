import { type ExtensionContext, Uri, ViewColumn, type Webview, type WebviewPanel, window } from 'vscode';
import { describeError } from '../../server/src/base/errors';
import type { CallsOf, FromPage, ToPage } from './webviews/shared/messages';

export interface PanelOptions<Calls> {
  /** The folder in client/src/webviews whose main.ts draws the page. */
  readonly page: string;
  readonly title: string;
  /** Opens next to the active editor, rather than over it. */
  readonly beside?: boolean;
  readonly calls: Calls;
}

/** An editor tab that shows a model in a web page, and answers the page's calls. */
export class Panel<Model, Calls extends CallsOf<Calls>> {
  private readonly panel: WebviewPanel;
  private model: Model | undefined;
  private ready = false;

  constructor(
    context: ExtensionContext,
    private readonly options: PanelOptions<Calls>,
  ) {
    const root = Uri.joinPath(context.extensionUri, 'dist', 'webviews');
    this.panel = window.createWebviewPanel(
      `streamlens.${options.page}`,
      options.title,
      options.beside ? ViewColumn.Beside : ViewColumn.Active,
      { enableScripts: true, enableForms: false, localResourceRoots: [root], retainContextWhenHidden: true },
    );
    this.panel.webview.onDidReceiveMessage((message: FromPage) => this.receive(message));
    this.panel.webview.html = pageHtml(this.panel.webview, root, options.page);
    this.onDidClose(() => {
      this.ready = false;
    });
  }

  /** Shows the model now, or as soon as the page has loaded. */
  show(model: Model): void {
    this.model = model;
    this.post({ kind: 'model', model });
  }

  reveal(preserveFocus = false): void {
    this.panel.reveal(undefined, preserveFocus);
  }

  onDidClose(listener: () => void): void {
    this.panel.onDidDispose(listener);
  }

  dispose(): void {
    this.panel.dispose();
  }

  private async receive(message: FromPage): Promise<void> {
    if (message.kind === 'ready') {
      // A page loads again when its tab moves to another window.
      this.ready = true;
      if (this.model !== undefined) this.show(this.model);
      return;
    }
    const { id, name, args } = message;
    try {
      this.post({ kind: 'result', id, result: await this.options.calls[name as keyof Calls](...(args as never[])) });
    } catch (error) {
      this.post({ kind: 'error', id, message: describeError(error) });
    }
  }

  private post(message: ToPage<Model>): void {
    if (this.ready) void this.panel.webview.postMessage(message);
  }
}

/** The same for every page, and free of users' text. Only the extension's own files may load. */
function pageHtml(webview: Webview, root: Uri, page: string): string {
  const address = (file: string): string => webview.asWebviewUri(Uri.joinPath(root, file)).toString();
  const nonce = crypto.randomUUID();
  const policy = `default-src 'none'; style-src ${webview.cspSource}; font-src ${webview.cspSource}; script-src 'nonce-${nonce}'`;
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy}">
    <link rel="stylesheet" href="${address(`${page}.css`)}">
  </head>
  <body data-page="${page}">
    <script nonce="${nonce}" src="${address(`${page}.js`)}"></script>
  </body>
</html>`;
}
