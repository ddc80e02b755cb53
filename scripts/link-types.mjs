// The workspaces are not published, so the client's declarations must import the protocol's by relative path.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

const declarationDirectory = 'dist/types/client/src';
for (const fileName of readdirSync(declarationDirectory)) {
  const declarations = readFileSync(`${declarationDirectory}/${fileName}`, 'utf8');
  writeFileSync(
    `${declarationDirectory}/${fileName}`,
    declarations.replaceAll('@calbus/protocol', '../../protocol/src/index.ts'),
  );
}
