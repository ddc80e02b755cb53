import type { AdjustedOccurrence, RulePreview, TimesheetRule } from '@calbus/protocol';
import { useDebouncedValue } from '@mantine/hooks';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { api } from '../api/client.ts';
import { getErrorStatus } from '../api/query-client.ts';
import { addToDate, getStartOfMonth, getToday } from '../format/dates.ts';
import { applyRuleChange, type RuleChange } from './rule-changes.ts';
import { isEqualJson, updateSettings } from './settings.ts';

const DEBOUNCE_MS = 300;

export interface RuleProposal {
  change: RuleChange;
  /** An adjustment that the caller saves with the rules. */
  adjusted?: AdjustedOccurrence;
  /** Extends the preview, which otherwise ends with the current month, to the month of this date. */
  lastDate?: string;
}

/** `rules` and `ruleIndex` are those of the request. */
export type ProposalPreview = RulePreview & ReturnType<typeof applyRuleChange>;

async function fetchPreview(
  storedRules: TimesheetRule[],
  { change, adjusted, lastDate = '' }: RuleProposal,
  signal?: AbortSignal,
): Promise<ProposalPreview> {
  const proposedRules = applyRuleChange(storedRules, change);
  const to = addToDate(getStartOfMonth(lastDate > getToday() ? lastDate : getToday()), { months: 1 });
  const requestPreview = (from?: string) =>
    api.previewTimesheetRules({ ...proposedRules, adjusted, from, to }, { signal });
  const preview = await requestPreview().catch((error) => {
    // The default of ten years exceeds a query limit.
    if (getErrorStatus(error) !== 422) throw error;
    return requestPreview(addToDate(to, { years: -1 }));
  });
  return { ...preview, ...proposedRules };
}

const getEffect = ({ changedEntryCount, lockDifferenceCount, totals }: RulePreview) => [
  changedEntryCount,
  lockDifferenceCount,
  totals,
];

/** Previews `proposal` whenever it changes. It is undefined while the form is invalid or changes no rule. */
export function useRulePreview(proposal: RuleProposal | undefined) {
  const proposalJson = JSON.stringify(proposal ?? null);
  const [debouncedJson] = useDebouncedValue(proposalJson, DEBOUNCE_MS);
  const isDebouncing = debouncedJson !== proposalJson;
  const { data, error, isFetching, refetch } = useQuery({
    queryKey: ['rule-preview', debouncedJson],
    queryFn: async ({ signal }) =>
      fetchPreview((await api.getTimesheetSettings()).rules, JSON.parse(debouncedJson), signal),
    enabled: debouncedJson !== 'null',
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: 0,
  });
  const preview = proposal && !error ? data : undefined;

  /** Saves the rules, unless a sync or another write has changed their effect from the one on screen. */
  async function saveRules(): Promise<void> {
    if (!proposal) return;
    await updateSettings(async ({ rules }) => {
      // A retry after a lost response finds the rules already stored.
      if (preview && isEqualJson(rules, preview.rules)) return {};
      if (preview && !isEqualJson(getEffect(await fetchPreview(rules, proposal)), getEffect(preview))) {
        await refetch();
        throw new Error('Not saved: your calendars or settings have changed. Check the new effect above.');
      }
      return { rules: applyRuleChange(rules, proposal.change).rules };
    });
  }

  return {
    preview,
    error: proposal && !isDebouncing ? error : null,
    isPending: proposal !== undefined && (isDebouncing || isFetching),
    refetch,
    saveRules,
  };
}

export type RulePreviewState = ReturnType<typeof useRulePreview>;
