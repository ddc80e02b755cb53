import envPaths from 'env-paths';

/** Separate from settings.ts, so that client commands can import it without loading the settings schema. */
export const getDefaultDataDir = (): string => envPaths('calbus', { suffix: '' }).data;
