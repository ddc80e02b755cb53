import { STATUS_CODES } from 'node:http';
import { ApiError } from '@calbus/protocol';
import type { FastifyError, FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { toApiError } from '../commands/execute-command.ts';
import type { Context } from '../context.ts';

export function createUnsupportedMediaTypeError(): ApiError {
  const message =
    'Send `Content-Type: application/json`, or `text/calendar` or `application/zip` on a route that accepts a calendar file.';
  return new ApiError(415, 'unsupported_media_type', message);
}

/** Converts Fastify's 4xx errors to `ApiError`. Returns other errors unchanged. */
function convertFastifyError(error: FastifyError): unknown {
  const status = error.statusCode ?? 500;
  if (status === 415) return createUnsupportedMediaTypeError();
  return status < 500
    ? new ApiError(status, status === 413 ? 'too_large' : 'invalid_request', error.message)
    : error;
}

function sendProblem(reply: FastifyReply, { status, code, message, details }: ApiError): FastifyReply {
  if (details.retryAfter) reply.header('retry-after', details.retryAfter);
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  // Otherwise the rest of the body would have to be read.
  if (status === 413) reply.header('connection', 'close');
  const problem = {
    type: 'about:blank',
    title: STATUS_CODES[status],
    status,
    code,
    detail: message,
    ...details,
  };
  return reply.code(status).type('application/problem+json').send(JSON.stringify(problem));
}

/** The router rejects a malformed path before any route or error handler runs. */
export function handleMalformedPath(
  error: FastifyError,
  _request: FastifyRequest,
  reply: FastifyReply,
): void {
  sendProblem(
    reply,
    new ApiError(error.statusCode ?? 400, 'invalid_request', 'The path is malformed or too long.'),
  );
}

/** Sends every error as RFC 9457 problem details. */
export function registerErrorHandlers(app: FastifyInstance, context: Context): void {
  app.setErrorHandler<FastifyError>((error, request, reply) => {
    const apiError = toApiError(
      context,
      convertFastifyError(error),
      `${request.method} ${request.routeOptions.url}`,
    );
    context.runtime.metrics.errorResponses.add(1, { code: apiError.code });
    return sendProblem(reply, apiError);
  });
  app.setNotFoundHandler((_request, reply) =>
    sendProblem(reply, new ApiError(404, 'not_found', 'There is no such route.')),
  );
}
