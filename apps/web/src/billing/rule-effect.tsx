import { Box, Button, Group, Loader, Paper, Stack, Text } from '@mantine/core';
import { addToDate } from '../format/dates.ts';
import { formatPlural } from '../format/numbers.ts';
import { formatMonth } from '../format/times.ts';
import { Notice } from '../ui/notice.tsx';
import { RuleWarnings } from './rule-warnings.tsx';
import { TotalChangeRows } from './total-change-rows.tsx';
import type { ProposalPreview, RulePreviewState } from './use-rule-preview.ts';

function formatSummary({ changedEntryCount, totals, matches }: ProposalPreview): string {
  if (changedEntryCount > 0) {
    const countText = formatPlural(changedEntryCount, 'entry changes', 'entries change');
    return totals.length > 0 ? `${countText}.` : `${countText}, and no client’s total does.`;
  }
  if (totals.length > 0) return 'No entry is reassigned.';
  return matches?.entryCount === 0 ? 'It matches no entry, so no total changes.' : 'No total changes.';
}

function PreviewDetails({ preview }: { preview: ProposalPreview }) {
  const { from, to, totals } = preview;
  return (
    <>
      <RuleWarnings preview={preview} />
      {totals.map((total) => (
        <TotalChangeRows key={`${total.client} ${total.currency}`} total={total} />
      ))}
      <Text size="xs" c="dimmed">
        Calculated for {formatMonth(from)} to {formatMonth(addToDate(to, { days: -1 }))}.
      </Text>
    </>
  );
}

export function RuleEffect({ preview, error, isPending, refetch }: RulePreviewState) {
  if (error && !isPending) {
    const retryButton = (
      <Button size="xs" variant="default" onClick={() => refetch()}>
        Try again
      </Button>
    );
    return (
      <Notice color="yellow" action={retryButton}>
        <b>The effect on your totals is unknown.</b> {error.message}
      </Notice>
    );
  }
  return (
    <Paper component="section" aria-label="Effect" aria-busy={isPending} p="sm" radius="md">
      <Group gap="xs" wrap="nowrap" justify="space-between">
        <Text fw={600} role="status">
          {preview && !isPending ? formatSummary(preview) : 'Calculating the effect…'}
        </Text>
        <Box h={16}>{isPending && <Loader size={16} aria-label="Loading" role="img" />}</Box>
      </Group>
      {preview && (
        <Stack gap="xs" mt="xs" opacity={isPending ? 0.5 : 1}>
          <PreviewDetails preview={preview} />
        </Stack>
      )}
    </Paper>
  );
}
