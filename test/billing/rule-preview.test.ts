import { RulePreview } from '@calbus/protocol';
import { expect, test } from 'vitest';
import { createBillingUser, createEvent, getSuccessBody, OCTOBER } from './billing-user.ts';

const PREVIEW_PATH = '/v1/timesheet/rules/preview';

test('a preview saves nothing, and equals the timesheet after its rules and adjustment are saved', async () => {
  const user = await createBillingUser();
  await user.addUpload(
    ['10-06', '10-07'].map((day) => createEvent(day, `${day}T09:00`, 1, { summary: 'Site' })),
  );
  const { occurrence } = await user.adjustEntryOn('2025-10-06', { client: 'Globex' });
  const rules = [{ match: { titleWords: 'site' }, client: 'Acme' }];
  const adjusted = { occurrence, adjustment: { minutes: 90 } };
  const preview = RulePreview.parse(getSuccessBody(await user.api.post(PREVIEW_PATH, { rules, adjusted })));
  expect(preview).toMatchObject({
    changedEntryCount: 2,
    matches: null,
    etag: (await user.getSettings()).etag,
  });
  expect(preview.totals.map(({ client, difference }) => [client, difference.minutes])).toEqual([
    ['Acme', 150],
    ['Globex', -60],
    [null, -60],
  ]);

  await user.updateSettings((settings) => Object.assign(settings, { rules }));
  await user.adjustOccurrence(occurrence, adjusted.adjustment);
  expect(await user.getAmountsByClient()).toEqual({ Acme: preview.totals[0].months[0].after.amount });
});

test('rejects an invalid ruleIndex or period, and a new blank rule', async () => {
  const { api } = await createBillingUser();
  const responses = await Promise.all([
    api.post(PREVIEW_PATH, { rules: [], ruleIndex: 0 }),
    api.post(PREVIEW_PATH, { rules: [], from: OCTOBER.to, to: OCTOBER.from }),
    api.put('/v1/timesheet/settings', { rules: [{ match: {}, billable: true }] }),
  ]);
  expect(responses.map(({ body }) => body.code)).toEqual(Array(3).fill('invalid_request'));
  expect(responses[2].body.detail).toContain('rules.0: must have a condition');
});
