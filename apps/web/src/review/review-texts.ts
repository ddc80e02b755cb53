import type { ReviewCode, ReviewDecision } from '@calbus/protocol';

interface DecisionLabels {
  item: string;
  bulk: string;
  settled: string;
}

interface ReviewText {
  heading: string;
  explanation: string;
  /** A decision without labels has no button. */
  decisions: { count: DecisionLabels } & Partial<Record<ReviewDecision, DecisionLabels>>;
}

const BILLING_DECISIONS = {
  count: { item: 'Bill it', bulk: 'Bill all', settled: 'You chose to bill it' },
  skip: { item: 'Don’t bill', bulk: 'Bill none', settled: 'You chose not to bill it' },
};
const RESTORE_LABELS = { item: 'Restore it', bulk: 'Restore all', settled: 'Restored' };
const ACCEPT_DECISIONS = { count: { item: 'Accept', bulk: 'Accept all', settled: 'Accepted' } };

export const REVIEW_TEXTS: Record<ReviewCode, ReviewText> = {
  lock_difference: {
    heading: 'Changed after you locked',
    explanation:
      'The locked figures stand. Carry a difference forward to bill or credit it on the first day after the lock.',
    decisions: {
      count: { item: 'Carry forward', bulk: 'Carry all forward', settled: 'Carried forward' },
      skip: { item: 'Ignore', bulk: 'Ignore all', settled: 'Ignored' },
    },
  },
  retainer_due: {
    heading: 'Retainer not billed',
    explanation:
      'These months were locked without the retainer fee that is now due. Billing it adds the fee on the first day after the lock.',
    decisions: BILLING_DECISIONS,
  },
  lock_balance: {
    heading: 'Other time affects locked days',
    explanation:
      'Time on other days changed what the locked days owe, or what rolls over into them. Ignore this if you only deleted a calendar.',
    decisions: {
      count: { item: 'Correct it', bulk: 'Correct all', settled: 'Corrected' },
      skip: { item: 'Ignore', bulk: 'Ignore all', settled: 'Ignored' },
    },
  },
  unbilled_item: {
    heading: 'Dated before this period, and not billed',
    explanation:
      'These corrections and charges are on days that you have not locked or invoiced. Leave them if you will invoice those days separately.',
    decisions: {
      count: { item: 'Bill it here', bulk: 'Bill all here', settled: 'Moved to a later day' },
      skip: { item: 'Leave it', bulk: 'Leave all', settled: 'Left on its day' },
    },
  },
  price_changed: {
    heading: 'Other prices than on the credited invoice',
    explanation:
      'To bill the earlier prices, restore them under Clients and rules until you have invoiced these days again.',
    decisions: ACCEPT_DECISIONS,
  },
  vanished_time: {
    heading: 'Gone from the feed',
    explanation:
      'Either the feed drops old events, or these were deleted. Your answer also decides for other old events of that calendar.',
    decisions: BILLING_DECISIONS,
  },
  outdated_copy: {
    heading: 'Calendars disagree',
    explanation:
      'Another of your calendars has these at another time, or not at all. Did they happen as shown?',
    decisions: BILLING_DECISIONS,
  },
  orphaned_adjustment: {
    heading: 'Edited here, but no longer in the calendar',
    explanation:
      'If the event was moved, make your change on the new entry and discard this one. Restoring brings it back as you edited it.',
    decisions: {
      count: RESTORE_LABELS,
      skip: { item: 'Discard', bulk: 'Discard all', settled: 'Discarded' },
    },
  },
  unclear_attendance: {
    heading: 'Was it you who declined?',
    explanation:
      'The owner of one of your calendars declined these. Enter your email addresses under Clients and rules, and calbus can tell.',
    decisions: BILLING_DECISIONS,
  },
  unlisted_tag: {
    heading: 'Is this tag a client?',
    explanation:
      'A rule assigned these, although their titles start with a tag that is not in your client list. If the tag is a client, add it under Clients and rules. Your answer applies to all time with that tag.',
    decisions: BILLING_DECISIONS,
  },
  ambiguous_client: {
    heading: 'Is this the right client?',
    explanation:
      'A rule assigned these, although a guest is from another client’s domain. Bill them as shown, or change their client in the entries below.',
    decisions: BILLING_DECISIONS,
  },
  long_event: {
    heading: 'Longer than 24 hours',
    explanation:
      'These bill the nights too. If that is wrong, don’t bill them, and add the time that you worked.',
    decisions: BILLING_DECISIONS,
  },
  future_time: {
    heading: 'Still to come',
    explanation:
      'These have not ended yet. Bill them in advance, or wait: each leaves this list when it ends.',
    decisions: {
      count: BILLING_DECISIONS.count,
      skip: { item: 'Not yet', bulk: 'None yet', settled: 'Left out until it ends' },
    },
  },
  no_rate: {
    heading: 'No rate',
    explanation: 'These hours add nothing to the amount until they have a rate.',
    decisions: {
      count: { item: 'Hours only', bulk: 'Hours only for all', settled: 'Kept without an amount' },
      skip: BILLING_DECISIONS.skip,
    },
  },
  stale_calendar: {
    heading: 'Calendar not up to date',
    explanation: 'Hours may be missing. Bring the calendar up to date, or accept the figures as they are.',
    decisions: ACCEPT_DECISIONS,
  },
  invalid_time_zone: {
    heading: 'Unknown time zone',
    explanation: 'Time near midnight may be on the wrong day.',
    decisions: ACCEPT_DECISIONS,
  },
  retainer_changed: {
    heading: 'Retainer changed after you locked',
    explanation:
      'The locked fee stands. Correct it to bill or credit the difference on the first day after the lock.',
    decisions: {
      count: { item: 'Correct it', bulk: 'Correct all', settled: 'Corrected' },
      skip: { item: 'Ignore', bulk: 'Ignore all', settled: 'Ignored' },
    },
  },
  removed_time: {
    heading: 'Deleted afterwards',
    explanation: 'These were removed from the calendar after they had ended. Restore any that you worked.',
    decisions: { count: RESTORE_LABELS, skip: BILLING_DECISIONS.skip },
  },
  unanswered_invitation: {
    heading: 'Unanswered invitations',
    explanation: 'You neither accepted nor declined. Did you take part?',
    decisions: BILLING_DECISIONS,
  },
  tentative_invitation: {
    heading: 'Tentative',
    explanation: 'These were only a maybe. Did you take part?',
    decisions: BILLING_DECISIONS,
  },
  declined_one_to_one: {
    heading: 'The other person declined',
    explanation: 'These meetings were for two, so they may not have happened.',
    decisions: BILLING_DECISIONS,
  },
  excluded_overlap: {
    heading: 'Something else during billed time',
    explanation: 'An event that you don’t bill overlaps these. The hours shown are the overlap.',
    decisions: {
      count: BILLING_DECISIONS.count,
      skip: { item: 'Deduct it', bulk: 'Deduct all', settled: 'Deducted' },
    },
  },
};

/** The API accepts either decision for every code, so `skip` falls back to the label of `count`. */
export function getSettledLabel(code: ReviewCode, decision: ReviewDecision): string {
  const { decisions } = REVIEW_TEXTS[code];
  return (decisions[decision] ?? decisions.count).settled;
}
