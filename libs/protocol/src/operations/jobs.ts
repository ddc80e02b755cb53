import { z } from 'zod';
import { Job, JobState } from '../job.ts';
import { BooleanParam, createPageSchema, createPaginationFields, Id } from '../values.ts';
import type { Operations } from './operation.ts';

export const JobIdParams = z.strictObject({ jobId: Id });
const JobReply = z.object({ job: Job });

export const jobOperations = {
  listJobs: {
    summary: 'List jobs, newest first',
    method: 'GET',
    path: '/v1/jobs',
    access: 'read',
    input: z.strictObject({
      calendar: Id.optional(),
      state: JobState.optional(),
      running: BooleanParam.optional(),
      ...createPaginationFields(100),
    }),
    output: createPageSchema(Job),
  },
  getJob: {
    summary: 'Get a job, optionally waiting until it ends',
    method: 'GET',
    path: '/v1/jobs/:jobId',
    access: 'read',
    input: JobIdParams.extend({
      wait: z.coerce
        .number<number>()
        .min(0)
        .max(3600)
        .default(0)
        .describe('Maximum seconds to wait for the job to end'),
    }),
    output: JobReply,
  },
  cancelJob: {
    summary: 'Cancel a job. Has no effect on a job that has ended',
    method: 'POST',
    path: '/v1/jobs/:jobId/cancel',
    access: 'write',
    input: JobIdParams,
    output: JobReply,
  },
  retryJob: {
    summary: 'Retry a failed or cancelled job as a new job',
    method: 'POST',
    path: '/v1/jobs/:jobId/retry',
    access: 'write',
    input: JobIdParams,
    output: JobReply,
  },
} as const satisfies Operations;
