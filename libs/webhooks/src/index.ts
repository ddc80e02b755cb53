export * from './delivery-queues.ts';
export type * from './tables.ts';
