export * from './calendar.ts';
export * from './job.ts';
export * from './job-seq.ts';
export * from './messages.ts';
export * from './occurrence.ts';
export * from './operations/index.ts';
export * from './refusal.ts';
export * from './values.ts';
