import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';

const WINDOW_ARGS = ['--from', '2026-03-02', '--to', '2026-03-03'];
const FEED =
  'BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:a\nDTSTART:20260302T090000\nSUMMARY:Café\noops\nEND:VEVENT\nEND:VCALENDAR\n';

const runExpand = (args: string[], input: string | Buffer = FEED) =>
  spawnSync(process.execPath, ['dist/calbus.js', 'expand', ...args], { input, encoding: 'utf8' });

test('prints occurrences on stdout and warnings on stderr', () => {
  const { status, stdout, stderr } = runExpand(
    ['-', ...WINDOW_ARGS, '--tz', 'Asia/Tokyo', '--charset', 'latin1'],
    Buffer.from(FEED, 'latin1'),
  );
  expect(status).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ uid: 'a', start: '2026-03-02T00:00:00Z', summary: 'Café' });
  expect(stderr).toContain('bad_line: line 6: UID "a"');
});

test.each([
  [['-', ...WINDOW_ARGS], FEED.slice(0, -5), 'truncated'],
  [['missing.ics', ...WINDOW_ARGS], '', 'missing.ics'],
  [['-', ...WINDOW_ARGS, '--tz', 'Moon/Base'], '', 'Moon/Base'],
])('rejects %j with an error message and empty stdout', (args, input, expectedMessage) => {
  expect(runExpand(args, input)).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringContaining(expectedMessage),
  });
});
