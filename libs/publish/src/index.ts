export { FeedWriter } from './feed-writer.ts';
export { type CandidateOccurrence, PublicationFilter } from './publication-filter.ts';
