import { ApiError } from '@calbus/protocol';
import { z } from 'zod';
import { toJson } from '../commands/replies.ts';

const RpcId = z.union([z.string(), z.number(), z.null()]);
type RpcId = z.infer<typeof RpcId>;

const RpcRequest = z.object({
  jsonrpc: z.literal('2.0'),
  id: RpcId.optional(),
  method: z.string(),
  // Some libraries encode absent parameters as null or as an empty array.
  params: z
    .unknown()
    .transform((params) => (params === null || (Array.isArray(params) && params.length === 0) ? {} : params))
    .optional(),
});
export type RpcRequest = z.infer<typeof RpcRequest>;

const JSON_RPC_ERROR_CODES: Record<string, number> = {
  invalid_json: -32700,
  invalid_message: -32600,
  method_not_found: -32601,
  invalid_request: -32602,
  internal_error: -32603,
};
const JSON_RPC_SERVER_ERROR_CODE = -32000;

export function formatErrorResponse(id: RpcId, { status, code, message, details }: ApiError): string {
  const error = {
    code: JSON_RPC_ERROR_CODES[code] ?? JSON_RPC_SERVER_ERROR_CODE,
    message,
    data: { code, status, ...details },
  };
  return JSON.stringify({ jsonrpc: '2.0', id, error });
}

export function formatResultResponse(id: RpcId, reply: unknown): string {
  return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${toJson(reply)}}`;
}

export function formatNotification(method: string, params: object): string {
  return JSON.stringify({ jsonrpc: '2.0', method, params });
}

/** Returns the parsed request, or a serialized error response if `text` is invalid. */
export function parseRequest(text: string): RpcRequest | string {
  let message: { id?: unknown } | null;
  try {
    message = JSON.parse(text);
  } catch {
    return formatErrorResponse(null, new ApiError(400, 'invalid_json', 'The message is not JSON.'));
  }
  const request = RpcRequest.safeParse(message).data;
  if (request) return request;
  const expectedFormat = 'A message is one object with `"jsonrpc": "2.0"`, a `method`, and `params` by name.';
  return formatErrorResponse(
    RpcId.safeParse(message?.id).data ?? null,
    new ApiError(400, 'invalid_message', expectedFormat),
  );
}
