import { hash } from 'node:crypto';

const CHECKSUM_LENGTH = 8;

const computeDigest = (text: string, length: number): string => hash('sha256', text).slice(0, length);

export const computeFactsDigest = (facts: unknown[]): string => computeDigest(JSON.stringify(facts), 20);

/** Returns the `prefix` and the digest of the `facts` with which `id` was created. */
export function parseReviewId(id: string): { prefix: string; digest: string } {
  const index = id.lastIndexOf('-');
  return { prefix: id.slice(0, index), digest: id.slice(index + 1, -CHECKSUM_LENGTH) };
}

/** The ID is a digest of the facts in question, so a decision lapses when they change. It starts with `prefix`. */
export function createReviewId(userId: string, prefix: string, facts: unknown[]): string {
  const body = `${prefix}-${computeFactsDigest(facts)}`;
  return body + computeDigest(userId + body, CHECKSUM_LENGTH);
}

/** Checks that `id` was created for `userId`, without building a timesheet. This is not authentication. */
export function isReviewId(userId: string, id: string): boolean {
  const body = id.slice(0, -CHECKSUM_LENGTH);
  return (
    /^[\w-]+$/.test(body) && id.slice(-CHECKSUM_LENGTH) === computeDigest(userId + body, CHECKSUM_LENGTH)
  );
}
