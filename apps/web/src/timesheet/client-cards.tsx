import { Button, SimpleGrid } from '@mantine/core';
import { useState } from 'react';
import { findClient } from '../billing/clients.ts';
import { useSettings } from '../billing/settings.ts';
import { formatCount } from '../format/numbers.ts';
import { ClientCard } from './client-card.tsx';
import { getTagClientNames } from './tags.ts';
import type { TimesheetProps } from './timesheet-props.ts';
import { UnassignedCard } from './unassigned-card.tsx';

const INITIAL_CARD_COUNT = 11;

export function ClientCards({ timesheet, getColor }: TimesheetProps) {
  const [visibleCount, setVisibleCount] = useState(INITIAL_CARD_COUNT);
  const clientTotals = timesheet.totals.flatMap((total) =>
    total.client === null ? [] : { ...total, client: total.client },
  );
  const listedClients = useSettings().data?.clients ?? [];
  const tagClientNames = getTagClientNames(timesheet);
  const unassignedEntries = timesheet.entries.filter(({ client }) => client === null);
  return (
    <>
      <SimpleGrid minColWidth={250} autoFlow="auto-fit">
        {clientTotals.slice(0, visibleCount).map((total) => (
          <ClientCard
            key={`${total.client} ${total.currency}`}
            timesheet={timesheet}
            total={total}
            color={getColor(total.client)}
            isUnlistedTag={tagClientNames.includes(total.client) && !findClient(listedClients, total.client)}
          />
        ))}
        {unassignedEntries.length > 0 && <UnassignedCard timesheet={timesheet} entries={unassignedEntries} />}
      </SimpleGrid>
      {clientTotals.length > visibleCount && (
        <Button
          variant="default"
          mx="auto"
          onClick={() => setVisibleCount(visibleCount + 4 * INITIAL_CARD_COUNT)}
        >
          Show more clients ({formatCount(clientTotals.length - visibleCount)} left)
        </Button>
      )}
    </>
  );
}
