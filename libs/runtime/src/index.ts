export * from './batcher.ts';
export { getElapsedSeconds } from './instruments.ts';
export * from './keyring.ts';
export * from './log.ts';
export * from './runtime.ts';
export * from './settings.ts';
export * from './setup-error.ts';
export * from './threads.ts';
export * from './tracing.ts';
