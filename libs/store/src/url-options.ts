/** Postgres configuration parameters, by name. */
export type SessionSettings = Record<string, string>;

/** `-c NAME=VALUE` or `--NAME=VALUE`, where a backslash escapes the next character. */
const SETTING_OPTION_PATTERN = /(?:^|(?<!\\)\s+)(?:-c\s*|--)([\w.-]+)=((?:\\.|[^\s\\])*)/g;

/**
 * Removes the settings from the `options` parameter of `url`, because a pooler rejects them at startup. Other
 * options remain, since some hosts route connections by them.
 */
export function extractUrlSettings(url: string): { connectionString: string; settings: SessionSettings } {
  // `new URL` rejects a Unix socket URL that has a user and no host.
  const [, urlWithoutQuery, query] = /^([^?]*)\??([^#]*)/.exec(url) as RegExpExecArray;
  const parameters = new URLSearchParams(query);
  const settings: SessionSettings = {};
  if (!parameters.has('options')) return { connectionString: url, settings };
  const otherOptions = parameters
    .getAll('options')
    .join(' ')
    .replaceAll(SETTING_OPTION_PATTERN, (_option, name: string, value: string) => {
      settings[name.replaceAll('-', '_')] = value.replaceAll(/\\(.)/g, '$1');
      return '';
    });
  parameters.set('options', otherOptions.trim());
  return { connectionString: `${urlWithoutQuery}?${parameters}`, settings };
}
