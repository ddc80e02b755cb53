export { applySuggestion } from './apply-suggestion.ts';
export { findSpannedDomains } from './rules/spanned-domains.ts';
export { findSuggestion, listSuggestions } from './suggestions.ts';
