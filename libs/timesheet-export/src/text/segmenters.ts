type Granularity = 'grapheme' | 'word';

/** Created on first use, because ICU loads its segmentation rules in the constructor. */
const segmenters = new Map<Granularity, Intl.Segmenter>();

export const segmentText = (text: string, granularity: Granularity): Intl.Segments =>
  segmenters.getOrInsertComputed(granularity, () => new Intl.Segmenter('en', { granularity })).segment(text);
