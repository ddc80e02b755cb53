import type { Occurrence } from '@calbus/client';
import { Box } from '@mantine/core';
import { getOccurrenceTitle } from './occurrence-details.tsx';

/** The title after its calendar's color. It wraps, since a tap on its row opens the event and cannot expand it. */
export function OccurrenceTitle({ occurrence, color }: { occurrence: Occurrence; color: string }) {
  return (
    <div className="occurrence-title">
      <Box className="color-swatch" bg={color} />
      <span>{getOccurrenceTitle(occurrence)}</span>
    </div>
  );
}
