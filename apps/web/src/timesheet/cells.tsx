import type { TimesheetEntry } from '@calbus/protocol';
import { Box } from '@mantine/core';
import { Lock } from 'lucide-react';
import { SwatchLabel } from '../ui/swatch-label.tsx';
import { UNASSIGNED_LABEL } from './totals.ts';

type Assignment = Pick<TimesheetEntry, 'client' | 'project'>;

export const formatAssignment = ({ client, project }: Assignment): string =>
  [client, project].filter(Boolean).join(' · ') || UNASSIGNED_LABEL;

export function AssignmentLabel({ assignment, color }: { assignment: Assignment; color: string }) {
  return (
    <Box w={190}>
      <SwatchLabel color={color}>{formatAssignment(assignment)}</SwatchLabel>
    </Box>
  );
}

export function LockedIcon() {
  return (
    <Box px={6} c="dimmed">
      <Lock role="img" aria-label="Locked" />
    </Box>
  );
}
