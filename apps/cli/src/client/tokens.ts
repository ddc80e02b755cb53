import type { Params } from '@calbus/client';
import { createDateTimeFormatter } from './dates.ts';
import { type CommonOptions, createCliClient, resolveServer } from './gateway-client.ts';
import { printList } from './table.ts';
import { printDiagnostic, printJson, printLine } from './terminal.ts';

export async function showToken(options: CommonOptions): Promise<void> {
  const credentials = resolveServer(options);
  await (options.json ? printJson(credentials) : printLine(credentials.token));
}

export async function addToken(
  name: string,
  options: CommonOptions & Pick<Params<'addToken'>, 'scope'>,
): Promise<void> {
  const createdToken = await createCliClient(options).addToken({ name, scope: options.scope });
  if (options.json) return printJson(createdToken);
  await printLine(createdToken.token);
  printDiagnostic('Keep this token now. It cannot be shown again.');
}

export async function listTokens(options: CommonOptions): Promise<void> {
  const formatDateTime = createDateTimeFormatter();
  await printList(await createCliClient(options).all('listTokens'), options, 'There are no tokens.', [
    { title: 'ID', getValue: ({ id }) => id },
    { title: 'NAME', getValue: ({ name }) => name, isShrinkable: true },
    { title: 'SCOPE', getValue: ({ scope }) => scope },
    { title: 'MADE', getValue: ({ createdAt }) => formatDateTime(createdAt) },
  ]);
}

export async function revokeToken(tokenId: string, options: CommonOptions): Promise<void> {
  await createCliClient(options).revokeToken({ tokenId });
  await (options.json ? printJson({ id: tokenId }) : printLine('The token is revoked.'));
}

export async function printSignInLink(options: CommonOptions): Promise<void> {
  const link = await createCliClient(options).createSignInLink();
  if (options.json) return printJson(link);
  await printLine(link.url);
  printDiagnostic(`This link works once, until ${createDateTimeFormatter()(link.expiresAt)}.`);
}
