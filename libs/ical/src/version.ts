/** Increment whenever the same bytes would produce different results, so that stored feeds are parsed again. */
export const ENGINE_VERSION = 4;
