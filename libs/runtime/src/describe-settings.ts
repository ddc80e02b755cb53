import { Settings } from './settings.ts';

export interface SettingHelp {
  name: string;
  description: string;
  /** Empty if the setting has no default. */
  defaultValue: string;
}

/** Returns the settings for `calbus up --help` and docs/settings.md. */
export function describeSettings(): SettingHelp[] {
  return Object.entries(Settings.shape).map(([name, schema]) => {
    const { description = '', defaultDescription = schema.parse(undefined) ?? '' } = schema.meta() ?? {};
    return { name, description, defaultValue: String(defaultDescription) };
  });
}
