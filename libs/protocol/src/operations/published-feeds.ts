import { z } from 'zod';
import { NewPublishedFeed, PublishedFeed, PublishedFeedChanges } from '../published-feed.ts';
import { createPageSchema, createPaginationFields, Id } from '../values.ts';
import type { Operations } from './operation.ts';

export const publishedFeedOperations = {
  addPublishedFeed: {
    summary: 'Publish calendars as one feed at a secret URL',
    method: 'POST',
    path: '/v1/published-feeds',
    status: 201,
    access: 'write',
    input: NewPublishedFeed,
    output: z.object({
      feed: PublishedFeed,
      url: z
        .string()
        .describe('Returned only in this response. Grants read access to the feed without authentication'),
    }),
  },
  listPublishedFeeds: {
    summary: 'List published feeds, oldest first',
    method: 'GET',
    path: '/v1/published-feeds',
    access: 'read',
    input: z.strictObject(createPaginationFields(1000)),
    output: createPageSchema(PublishedFeed),
  },
  updatePublishedFeed: {
    summary: "Update a published feed's settings, keeping its URL",
    method: 'PATCH',
    path: '/v1/published-feeds/:feedId',
    access: 'write',
    input: PublishedFeedChanges.extend({ feedId: Id }),
    output: z.object({ feed: PublishedFeed }),
  },
  revokePublishedFeed: {
    summary: "Revoke a published feed's URL immediately",
    method: 'DELETE',
    path: '/v1/published-feeds/:feedId',
    status: 204,
    access: 'write',
    input: z.strictObject({ feedId: Id }),
    output: z.null(),
  },
} as const satisfies Operations;
