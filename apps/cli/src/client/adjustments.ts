import { createDateTimeFormatter } from './dates.ts';
import { type CommonOptions, createCliClient } from './gateway-client.ts';
import { printList } from './table.ts';

export async function listAdjustments(options: CommonOptions): Promise<void> {
  const formatDateTime = createDateTimeFormatter();
  await printList(
    await createCliClient(options).all('listAdjustments'),
    options,
    'There are no adjustments.',
    [
      {
        title: 'START',
        getValue: ({ occurrence: { start } }) => (start.endsWith('Z') ? formatDateTime(start) : start),
      },
      { title: 'TITLE', getValue: ({ occurrence }) => occurrence.summary, isShrinkable: true },
      {
        title: 'ADJUSTMENT',
        getValue: ({ adjustment }) =>
          Object.entries(adjustment)
            .map(([key, value]) => `${key}: ${value}`)
            .join(', '),
        isShrinkable: true,
      },
    ],
  );
}
