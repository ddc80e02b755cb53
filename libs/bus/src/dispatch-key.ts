/** Identifies one dispatch of a job. */
export const formatDispatchKey = (jobId: string, epoch: number): string => `${jobId}.${epoch}`;
