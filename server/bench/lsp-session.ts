import { spawn } from 'node:child_process';
import {
  createMessageConnection,
  type MessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
} from 'vscode-jsonrpc/node';
import type { InitializeParams, PublishDiagnosticsParams } from 'vscode-languageserver';
import { CLI } from './built';

/** A client of `streamlens lsp`, for benchmarks and tests. */
export class LspSession {
  readonly connection: MessageConnection;
  private readonly server = spawn(process.execPath, [CLI, 'lsp'], { stdio: ['pipe', 'pipe', 'inherit'] });
  private readonly waiting = new Set<(published: PublishDiagnosticsParams) => void>();
  private version = 0;

  private constructor() {
    this.connection = createMessageConnection(
      new StreamMessageReader(this.server.stdout),
      new StreamMessageWriter(this.server.stdin),
    );
    this.connection.onNotification('textDocument/publishDiagnostics', (published: PublishDiagnosticsParams) => {
      for (const notify of this.waiting) notify(published);
    });
    this.connection.listen();
  }

  static async start(params: Partial<InitializeParams> = {}): Promise<LspSession> {
    const session = new LspSession();
    await session.connection.sendRequest('initialize', { processId: process.pid, capabilities: {}, ...params });
    await session.connection.sendNotification('initialized', {});
    return session;
  }

  /** Opens a document, and gives its diagnostics. */
  open(uri: string, languageId: string, text: string): Promise<PublishDiagnosticsParams> {
    return this.notify(
      'textDocument/didOpen',
      { textDocument: { uri, languageId, text, version: ++this.version } },
      uri,
    );
  }

  /** Types text at a place, and gives the diagnostics that follow. */
  type(uri: string, line: number, character: number, text: string): Promise<PublishDiagnosticsParams> {
    const range = { start: { line, character }, end: { line, character } };
    const version = ++this.version;
    const change = { textDocument: { uri, version }, contentChanges: [{ range, text }] };
    return this.notify('textDocument/didChange', change, uri, (published) => published.version === version);
  }

  request<Result>(method: string, uri: string, params: object = {}): Promise<Result> {
    return this.connection.sendRequest(`textDocument/${method}`, { textDocument: { uri }, ...params });
  }

  /** Sends a notification, and gives the next diagnostics of a document that pass the test. */
  async notify(
    method: string,
    params: object,
    uri: string,
    test?: (published: PublishDiagnosticsParams) => boolean,
  ): Promise<PublishDiagnosticsParams> {
    const published = this.published(uri, test);
    await this.connection.sendNotification(method, params);
    return published;
  }

  published(
    uri: string,
    test: (published: PublishDiagnosticsParams) => boolean = () => true,
  ): Promise<PublishDiagnosticsParams> {
    return new Promise((resolve) => {
      const notify = (published: PublishDiagnosticsParams): void => {
        if (published.uri === uri && test(published) && this.waiting.delete(notify)) resolve(published);
      };
      this.waiting.add(notify);
    });
  }

  stop(): void {
    this.connection.dispose();
    this.server.kill();
  }
}
