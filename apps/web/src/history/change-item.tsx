import { Anchor, Badge, Box, Group, Text } from '@mantine/core';
import { useState } from 'react';
import { formatCount } from '../format/numbers.ts';
import type { ChangeDescription } from './describe-change.ts';
import type { ChangeSection } from './describe-effect.ts';

const LABEL_COLORS: Record<ChangeDescription['label'], string> = {
  Appeared: 'green',
  'Back on': 'green',
  Extended: 'green',
  Moved: 'brand',
  Edited: 'yellow',
  Cancelled: 'red',
  Shortened: 'red',
  Gone: 'red',
  Kept: 'gray',
};

const SECTION_PREVIEW_COUNT = 12;

/** Returns how many of `itemCount` items to render, and the button that toggles the rest, if there are any. */
function useExpansion(itemCount: number, previewCount: number, noun: string) {
  const [isExpanded, setIsExpanded] = useState(false);
  // A button that hides one item would save no space.
  if (itemCount <= previewCount + 1) return { visibleCount: itemCount, toggleButton: null };
  const toggleButton = (
    <Anchor
      component="button"
      size="xs"
      py={4}
      aria-expanded={isExpanded}
      onClick={() => setIsExpanded(!isExpanded)}
    >
      {isExpanded ? 'Show fewer' : `Show all ${formatCount(itemCount)}${noun && ` ${noun}`}`}
    </Anchor>
  );
  return { visibleCount: isExpanded ? itemCount : previewCount, toggleButton };
}

function SectionList({ section }: { section: ChangeSection }) {
  const { heading, itemCount, previewCount, formatItem, footer } = section;
  const { visibleCount, toggleButton } = useExpansion(itemCount, previewCount, '');
  return (
    <Box fz="xs" c="dimmed">
      {heading}
      {itemCount > 0 && (
        <Box pl="sm">
          {Array.from({ length: visibleCount }, (_, index) => (
            // `index` is the key because the items are immutable and may be equal.
            <div key={index}>{formatItem(index)}</div>
          ))}
          {visibleCount === itemCount && footer && <div>{footer}</div>}
          {toggleButton}
        </Box>
      )}
    </Box>
  );
}

export function ChangeItem({ description: { label, title, sections } }: { description: ChangeDescription }) {
  const { visibleCount, toggleButton } = useExpansion(sections.length, SECTION_PREVIEW_COUNT, 'changes');
  return (
    <article aria-label={title}>
      <Group wrap="nowrap" align="flex-start" gap="sm">
        <Badge color={LABEL_COLORS[label]} w={84} flex="none">
          {label}
        </Badge>
        <Text fw={500} miw={0}>
          {title}
        </Text>
      </Group>
      <Box pl={{ base: 0, xs: 96 }} mt={2}>
        {sections.slice(0, visibleCount).map((section, index) => (
          // `index` is the key because the sections are immutable and may be equal.
          <SectionList key={index} section={section} />
        ))}
        {toggleButton}
      </Box>
    </article>
  );
}
