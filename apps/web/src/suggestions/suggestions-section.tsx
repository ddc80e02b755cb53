import type { Suggestion, Timesheet } from '@calbus/protocol';
import { Box, Button } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { useRef, useState } from 'react';
import { useAction } from '../api/use-action.ts';
import { SETTINGS_TOPICS } from '../billing/settings.ts';
import { formatCount, formatHours } from '../format/numbers.ts';
import { useFocusRecovery } from '../review/use-focus-recovery.ts';
import { sumValues } from '../timesheet/totals.ts';
import { useResultHandler } from '../timesheet/undo/undo-history.ts';
import { Notice } from '../ui/notice.tsx';
import { Section } from '../ui/section.tsx';
import { acceptSuggestion } from './accept-suggestion.ts';
import { RuleSpanNotice } from './rule-span-notice.tsx';
import { SuggestionRow } from './suggestion-row.tsx';
import { useSuggestions } from './use-suggestions.ts';

const COLLAPSED_ROW_COUNT = 5;
/** The others appear as these are resolved. */
const MAX_VISIBLE_WARNINGS = 5;

function SuggestionList({ timesheet, items }: { timesheet: Timesheet; items: Suggestion[] }) {
  const [isExpanded, { toggle: toggleExpanded }] = useDisclosure();
  // Keyed by the suggested client, because accepting one suggestion can change the IDs of the others.
  const [editedNames, setEditedNames] = useState(new Map<string, string>());
  const containerRef = useRef<HTMLDivElement>(null);
  const recordFocusPosition = useFocusRecovery(containerRef);
  const acceptMutation = useAction(
    ({ id, client }: { id: string; client: string }) => acceptSuggestion(timesheet, id, client),
    { invalidatedTopics: SETTINGS_TOPICS, onSuccess: useResultHandler() },
  );
  if (items.length === 0) return null;
  const unassignedMinutes = sumValues(timesheet.totals.map(({ client, minutes }) => (client ? 0 : minutes)));
  const expandButton = (
    <Button size="xs" variant="default" aria-expanded={isExpanded} onClick={toggleExpanded}>
      {isExpanded ? 'Show fewer' : `Show all ${formatCount(items.length)}`}
    </Button>
  );
  return (
    <Box ref={containerRef} role="region" aria-label="Suggestions">
      <Section
        title="Suggestions"
        description={`${formatHours(unassignedMinutes)} h have no client yet. Accepting adds rules, which also apply to other months.`}
        actions={items.length > COLLAPSED_ROW_COUNT && expandButton}
      >
        <Box component="ul" m={0} p={0}>
          {(isExpanded ? items : items.slice(0, COLLAPSED_ROW_COUNT)).map((suggestion) => (
            <SuggestionRow
              key={suggestion.id}
              suggestion={suggestion}
              name={editedNames.get(suggestion.client) ?? suggestion.client}
              isPending={acceptMutation.isPending && acceptMutation.variables.id === suggestion.id}
              onNameChange={(name) => setEditedNames(new Map(editedNames).set(suggestion.client, name))}
              onAccept={(client, button) => {
                recordFocusPosition(button);
                acceptMutation.mutate({ id: suggestion.id, client });
              }}
            />
          ))}
        </Box>
      </Section>
    </Box>
  );
}

export function SuggestionsSection({ timesheet }: { timesheet: Timesheet }) {
  const { data, error, refetch } = useSuggestions(timesheet, timesheet.client);
  if (timesheet.client !== null) return null;
  if (error && !data) {
    const retryButton = (
      <Button size="xs" variant="default" onClick={() => refetch()}>
        Try again
      </Button>
    );
    return <Notice action={retryButton}>Suggestions could not be loaded. {error.message}</Notice>;
  }
  return (
    <>
      {data?.warnings.slice(0, MAX_VISIBLE_WARNINGS).map((warning) => (
        <RuleSpanNotice key={warning.ruleIndex} warning={warning} />
      ))}
      <SuggestionList timesheet={timesheet} items={data?.items ?? []} />
    </>
  );
}
