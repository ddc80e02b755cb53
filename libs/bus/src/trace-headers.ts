import { headers, type MsgHdrs } from '@nats-io/transport-node';
import type { Attributes } from '@opentelemetry/api';

export function createTraceHeaders(traceparent: string | undefined): MsgHdrs | undefined {
  if (!traceparent) return undefined;
  const messageHeaders = headers();
  messageHeaders.set('traceparent', traceparent);
  return messageHeaders;
}

export function getTraceparent(message: { headers?: MsgHdrs }): string | undefined {
  return message.headers?.get('traceparent') || undefined;
}

/** Returns span attributes that follow OpenTelemetry's messaging semantic conventions. */
export function createMessagingAttributes(
  operation: 'send' | 'process',
  subjectTemplate: string,
  subject: string,
): Attributes {
  return {
    'messaging.system': 'nats',
    'messaging.operation.name': operation,
    'messaging.operation.type': operation,
    'messaging.destination.template': subjectTemplate,
    'messaging.destination.name': subject,
  };
}
