import type { AttemptOutcomeReport, FetchCommand, JobDispatch, ParseCommand } from '@calbus/protocol';
import type { Span } from '@calbus/runtime';
import type { JsMsg } from '@nats-io/jetstream';
import { SpanKind } from '@opentelemetry/api';
import type { Bus } from './bus.ts';
import { throwPublishError } from './errors.ts';
import { publishCoreMessage } from './publish-core-message.ts';
import { getParserQueueSubject, parseQueueSubject, type Step } from './queues.ts';
import { createMessagingAttributes, createTraceHeaders, getTraceparent } from './trace-headers.ts';
import { waitForWriteBatch } from './write-batch.ts';

interface CommandByStep {
  fetch: FetchCommand;
  parse: ParseCommand;
  outcome: AttemptOutcomeReport;
}

/** A work message is one line of JSON, then any inline body. */
export interface DecodedMessage<S extends Step> {
  command: CommandByStep[S];
  body: Uint8Array;
}

export interface WorkMessage<S extends Step> extends DecodedMessage<S> {
  /** True if the message was delivered before and its ack timed out. */
  isRedelivered: boolean;
  /** The handler must end this span. */
  span: Span;
}

/** The location of a message in a work stream. */
export interface QueuePosition {
  subject: string;
  seq: number;
}

const NEWLINE = 0x0a;

function startSendSpan(bus: Bus, subject: string, traceparent: string | undefined): Span {
  const subjectTemplate = `sync.${parseQueueSubject(subject).step}`;
  return bus.runtime.tracing.startSpan(`send ${subjectTemplate}`, traceparent, {
    kind: SpanKind.PRODUCER,
    attributes: createMessagingAttributes('send', subjectTemplate, subject),
  });
}

/** Also records the time that `message` spent in its queue. */
export function startProcessSpan(bus: Bus, step: Step, message: JsMsg, { job }: JobDispatch): Span {
  const { tracing } = bus.runtime;
  const traceparent = getTraceparent(message);
  if (traceparent)
    tracing.startSpan(`queued on sync.${step}`, traceparent, { startTime: message.time }).end();
  return tracing.startSpan(`process sync.${step}`, traceparent, {
    kind: SpanKind.CONSUMER,
    attributes: {
      ...createMessagingAttributes('process', `sync.${step}`, message.subject),
      'calbus.job.id': job.id,
      'calbus.job.attempt': job.attempt,
    },
  });
}

/** Requests no PubAck, which would prolong every 304. If the outcome is lost, the scheduler requeues the job. */
export function publishOutcome(
  bus: Bus,
  report: AttemptOutcomeReport,
  traceparent: string | undefined,
): void {
  const subject = getParserQueueSubject(bus.runtime.settings, 'outcome', report.job.lane, report.isBulk);
  const span = startSendSpan(bus, subject, traceparent);
  publishCoreMessage(bus, subject, `${JSON.stringify(report)}\n`, span.traceparent);
  span.end();
}

/** Publishes `command` to the queue `subject` and waits for the PubAck. Throws a `DeferralError` if the stream is full. */
export async function publishCommand(
  bus: Bus,
  subject: string,
  command: FetchCommand | ParseCommand,
  traceparent: string | undefined,
  inlineChunks: Uint8Array[] = [],
): Promise<QueuePosition> {
  const span = startSendSpan(bus, subject, traceparent);
  const payload = Buffer.concat([Buffer.from(`${JSON.stringify(command)}\n`), ...inlineChunks]);
  await waitForWriteBatch();
  try {
    const { seq } = await bus.jetStream.publish(subject, payload, {
      headers: createTraceHeaders(span.traceparent),
    });
    span.end();
    return { subject, seq };
  } catch (error) {
    span.end({ code: 'bus', message: 'The JetStream publish failed.' });
    throwPublishError(error);
  }
}

export function decodeWorkMessage<S extends Step>(data: Uint8Array): DecodedMessage<S> {
  const payload = Buffer.from(data.buffer, data.byteOffset, data.length);
  const newlineIndex = payload.indexOf(NEWLINE);
  return {
    command: JSON.parse(payload.toString('utf8', 0, newlineIndex)),
    body: payload.subarray(newlineIndex + 1),
  };
}
