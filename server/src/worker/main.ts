import { createMessageConnection, IPCMessageReader, IPCMessageWriter } from 'vscode-jsonrpc/node';
import { dieWithParent } from './lifetime';

dieWithParent();

const connection = createMessageConnection(new IPCMessageReader(process), new IPCMessageWriter(process));
connection.listen();
