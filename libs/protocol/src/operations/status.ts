import { z } from 'zod';
import { Lane } from '../job.ts';
import type { Operations } from './operation.ts';

const LaneStatus = z.object({
  lane: Lane,
  depth: z.int().describe('Unfinished jobs'),
  active: z.int().describe('Unfinished jobs that are being fetched or parsed'),
  capacity: z.int(),
  oldestSeconds: z.number().nullable().describe('The age of the oldest unfinished job'),
});

const ServiceStatus = z.object({
  service: z.string(),
  processes: z.int(),
  slotsInUse: z.int(),
  slots: z.int().describe('0 for a service without job slots'),
});

export const Status = z
  .object({
    lanes: z.array(LaneStatus),
    backlog: z
      .object({ fetch: z.int(), parse: z.int() })
      .nullable()
      .describe(
        'Messages on the bus for fetchers and for parsers. Null unless the caller is an admin and the bus is up',
      ),
    throughput: z
      .object({ seconds: z.int(), done: z.int(), failed: z.int(), cancelled: z.int() })
      .describe('Jobs that ended in the last `seconds`'),
    services: z.array(ServiceStatus).describe('Empty unless the caller is an admin'),
    secretsInUse: z
      .int()
      .nullable()
      .describe('Null unless the caller is an admin. Above 1 while CALBUS_SECRET is being rotated'),
    timeZoneDataVersion: z.string().describe("The IANA release in the gateway's Node.js, such as `2026a`"),
  })
  .meta({ id: 'Status' });
export type Status = z.infer<typeof Status>;

export const statusOperations = {
  getStatus: {
    summary: 'Get queue statistics: of all users for an admin, otherwise of the caller',
    method: 'GET',
    path: '/v1/status',
    access: 'read',
    input: z.strictObject({}),
    output: Status,
  },
  retryFailedJobs: {
    summary: 'Retry each of your failing calendars',
    method: 'POST',
    path: '/v1/jobs/retry',
    status: 202,
    access: 'write',
    input: z.strictObject({}),
    output: z.object({
      retried: z
        .int()
        .describe('Number of calendars retried. If there are many, the scheduler starts most of them later'),
      left: z
        .int()
        .describe(
          'Number of uploaded calendars not retried because the queue is full. Repeat the request later',
        ),
    }),
  },
} as const satisfies Operations;
