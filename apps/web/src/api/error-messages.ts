import { CalbusError, type ValidationIssue } from '@calbus/client';

/** The labels that differ from their field's name. */
const FIELD_LABELS: Record<string, string> = {
  aliases: 'Also tagged',
  allDayHours: 'Hours in an all-day event',
  attendeeDomain: 'Guest domain',
  auth: 'Username and password',
  author: 'Your name or business',
  date: 'Day',
  from: 'Start date',
  hourly: 'Hourly rate',
  ignoredTags: 'Tags that are not clients',
  me: 'Your email addresses',
  q: 'Search text',
  refreshSeconds: 'Refresh interval',
  showAs: 'Shown as',
  titleWords: 'Title words',
  to: 'End date',
  tz: 'Time zone',
  url: 'Link',
  userId: 'User',
};

/** The names of the elements of lists. */
const ITEM_NAMES: Record<string, string> = {
  calendars: 'calendar',
  clients: 'client',
  rates: 'rate',
  rules: 'rule',
};

/** Replaces the messages that address programmers. */
const MESSAGES_BY_CODE: Record<string, string> = {
  idempotency_key_in_use: 'calbus is still working on this. Try again in a moment.',
  outcome_unknown: 'This was interrupted, and may have been saved. Check before you try again.',
  unreachable: 'The connection to calbus failed. Check it, and try again.',
};

const capitalize = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export const getValidationIssues = (error: unknown): ValidationIssue[] =>
  (error instanceof CalbusError && (error.details.issues as ValidationIssue[] | undefined)) || [];

/** Returns "Currency of client 1" for `['clients', 0, 'currency']`. */
function getFieldLabel(path: ValidationIssue['path']): string {
  const itemNames = path.map((key, index) => {
    const itemName = typeof key === 'number' && ITEM_NAMES[String(path[index - 1])];
    return itemName && `${itemName} ${Number(key) + 1}`;
  });
  const field = itemNames.at(-1) ? undefined : path.findLast((key) => typeof key === 'string');
  const fieldLabel = field && (FIELD_LABELS[field] ?? field.replace(/[A-Z]/g, ' $&').toLowerCase());
  return capitalize([fieldLabel, ...itemNames.reverse()].filter(Boolean).join(' of '));
}

/** Returns the text to show under the issue's own field. */
export const formatIssueMessage = ({ message }: ValidationIssue): string => capitalize(message);

/** Returns a sentence that names the field, by default from the issue's path. */
export function formatLabeledIssue({ path, message }: ValidationIssue, label = getFieldLabel(path)): string {
  // A capitalized message is a sentence that has its own subject.
  if (!label || /^\p{Lu}/u.test(message)) return `${capitalize(message)}.`;
  return `${label}${/^(must|is) /.test(message) ? '' : ':'} ${message}.`;
}

/** Returns `error` with a message for users, in which fields are named by label and not by path. */
export function toUserError(error: unknown): unknown {
  if (!(error instanceof CalbusError)) return error;
  const issueSentences = getValidationIssues(error).map((issue) => formatLabeledIssue(issue));
  const message = issueSentences.join(' ') || MESSAGES_BY_CODE[error.code];
  return message
    ? new CalbusError(error.status, error.code, message, error.details, { cause: error })
    : error;
}
