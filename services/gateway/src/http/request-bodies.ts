import { Readable } from 'node:stream';
import { MIMEType } from 'node:util';
import { Charset, createInvalidRequestError } from '@calbus/protocol';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { UploadedFeed } from '../commands/command.ts';
import { CALLER_DISCONNECTED_ERROR } from '../commands/execute-command.ts';
import { createUnsupportedMediaTypeError } from './error-responses.ts';

/** The format of a file is detected from its bytes. Windows labels a zip archive as x-zip-compressed. */
const FILE_MEDIA_TYPES = [
  'text/calendar',
  'application/octet-stream',
  'application/zip',
  'application/x-zip-compressed',
];

export function registerBodyParsers(app: FastifyInstance): void {
  const parseJson = app.getDefaultJsonParser('error', 'error');
  app.removeAllContentTypeParsers();
  // Many clients send this Content-Type on every request, even without a body.
  app.addContentTypeParser<string>('application/json', { parseAs: 'string' }, (request, text, done) =>
    text === '' ? done(null, undefined) : parseJson(request, text, done),
  );
  app.addContentTypeParser(FILE_MEDIA_TYPES, (_request, stream, done) => done(null, stream));
  // Axios and urllib label a POST that has no body as a form.
  app.addContentTypeParser('*', ({ headers }, _stream, done) =>
    Number(headers['content-length']) > 0 || headers['transfer-encoding']
      ? done(createUnsupportedMediaTypeError())
      : done(null),
  );
}

async function* readChunks(stream: Readable): AsyncGenerator<Uint8Array> {
  try {
    // The connection must stay open so that an error response can be sent.
    yield* stream.iterator({ destroyOnReturn: false });
  } catch {
    throw CALLER_DISCONNECTED_ERROR;
  }
}

export function getUploadedFeed({ body, headers }: FastifyRequest): UploadedFeed | undefined {
  if (!(body instanceof Readable)) return undefined;
  const charset = Charset.safeParse(
    new MIMEType(headers['content-type'] as string).params.get('charset'),
  ).data;
  return { bytes: readChunks(body), contentLength: Number(headers['content-length']) || undefined, charset };
}

export function getJsonBody({ body }: FastifyRequest): object | undefined {
  if (body === undefined || body instanceof Readable) return undefined;
  if (typeof body !== 'object' || Array.isArray(body))
    throw createInvalidRequestError('The body must be a JSON object.');
  return body ?? undefined;
}
