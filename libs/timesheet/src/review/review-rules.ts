import type { ReviewCode } from '@calbus/protocol';

interface ReviewRule {
  isBlocking: boolean;
  /** `subject` names the event and its date. `detail` is the question's own text. */
  formatMessage(subject: string, detail: string): string;
}

export const REVIEW_RULES: Record<ReviewCode, ReviewRule> = {
  lock_difference: {
    isBlocking: true,
    formatMessage: (subject, detail) => `${subject} differs from what was locked. ${detail}`,
  },
  retainer_due: { isBlocking: true, formatMessage: (_subject, detail) => detail },
  lock_balance: { isBlocking: true, formatMessage: (_subject, detail) => detail },
  unbilled_item: {
    isBlocking: true,
    formatMessage: (subject, detail) =>
      `${subject} is on a day that is not locked or invoiced. ${detail} Skip it if you will invoice its own day.`,
  },
  price_changed: {
    isBlocking: true,
    formatMessage: (_subject, detail) =>
      `${detail} Restore the earlier terms until you have invoiced these days again, or count this to accept the new prices.`,
  },
  vanished_time: {
    isBlocking: true,
    formatMessage: (subject) =>
      `${subject} is no longer in its feed. Count it if the feed drops old events, and skip it if it was deleted.`,
  },
  outdated_copy: {
    isBlocking: true,
    formatMessage: (subject, detail) => `${subject} ${detail}. Count it if it took place as shown.`,
  },
  orphaned_adjustment: {
    isBlocking: true,
    formatMessage: (subject, detail) =>
      `${subject} was adjusted, but is no longer in its calendar. If it was moved, adjust the new entry and skip this. Counting it restores it as adjusted.${detail}`,
  },
  unclear_attendance: {
    isBlocking: true,
    formatMessage: (subject) =>
      `${subject} was declined by the owner of one of your calendars. Skip it if that is you. Setting your own addresses (\`me\`) avoids most of these questions.`,
  },
  unlisted_tag: {
    isBlocking: true,
    formatMessage: (subject) =>
      `${subject} is assigned by a rule, although its tag may name another client. List that client, or count all time with this tag by the rule.`,
  },
  ambiguous_client: {
    isBlocking: true,
    formatMessage: (subject) =>
      `${subject} is assigned by a rule, but has a participant at another client's domain. Count it to keep its client, or assign it to the other.`,
  },
  long_event: {
    isBlocking: true,
    formatMessage: (subject) =>
      `${subject} lasts over 24 hours. Count it to bill the nights too, or skip it and add the hours that you worked.`,
  },
  future_time: {
    isBlocking: true,
    formatMessage: (subject) => `${subject} has not ended yet. Count it to bill it in advance.`,
  },
  no_rate: {
    isBlocking: true,
    formatMessage: (_subject, detail) => `${detail} Set a rate, or count the hours without an amount.`,
  },
  stale_calendar: { isBlocking: true, formatMessage: (_subject, detail) => detail },
  invalid_time_zone: { isBlocking: true, formatMessage: (_subject, detail) => detail },
  retainer_changed: { isBlocking: false, formatMessage: (_subject, detail) => detail },
  removed_time: {
    isBlocking: false,
    formatMessage: (subject) =>
      `${subject} was removed from its feed after it had ended. Count it to restore it.`,
  },
  unanswered_invitation: {
    isBlocking: false,
    formatMessage: (subject) => `${subject} is an invitation that you have not answered.`,
  },
  tentative_invitation: { isBlocking: false, formatMessage: (subject) => `${subject} is tentative.` },
  declined_one_to_one: {
    isBlocking: false,
    formatMessage: (subject) => `${subject} has two participants, and one of them declined.`,
  },
  excluded_overlap: {
    isBlocking: false,
    formatMessage: (subject) =>
      `${subject} overlaps an excluded or non-billable event. Skip this to deduct the overlap.`,
  },
};
