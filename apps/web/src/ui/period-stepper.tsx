import { ActionIcon, Group, Title } from '@mantine/core';
import { ChevronLeft, ChevronRight } from 'lucide-react';

interface Props {
  /** The step unit for the buttons' accessible labels, such as "month". */
  unit: string;
  label: string;
  onStep(stepCount: number): void;
}

export function PeriodStepper({ unit, label, onStep }: Props) {
  return (
    <Group gap="sm" wrap="nowrap">
      <ActionIcon.Group>
        <ActionIcon variant="default" size={36} aria-label={`Previous ${unit}`} onClick={() => onStep(-1)}>
          <ChevronLeft />
        </ActionIcon>
        <ActionIcon variant="default" size={36} aria-label={`Next ${unit}`} onClick={() => onStep(1)}>
          <ChevronRight />
        </ActionIcon>
      </ActionIcon.Group>
      <Title order={2} fz="lg" aria-live="polite">
        {label}
      </Title>
    </Group>
  );
}
