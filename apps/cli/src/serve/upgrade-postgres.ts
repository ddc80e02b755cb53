import { lockDataDir, upgradePostgres } from '@calbus/private-servers';
import { type Settings, SetupError } from '@calbus/runtime';
import { getPrivateDataDir, requirePrivatePostgresUrl } from './database-access.ts';

export async function upgradePrivatePostgres(settings: Settings, targetMajor?: string): Promise<string> {
  if (targetMajor !== undefined && !/^[1-9]\d$/.test(targetMajor))
    throw new SetupError(
      `The version must be a major version of Postgres, such as 18, and not "${targetMajor}".`,
    );
  const dataDir = getPrivateDataDir(settings);
  requirePrivatePostgresUrl(dataDir);
  await lockDataDir(dataDir);
  const { oldMajor, newMajor, retainedDataDir } = await upgradePostgres(dataDir, targetMajor);
  if (retainedDataDir) {
    return (
      `Moved the data from Postgres ${oldMajor} to ${newMajor}. Start it with \`calbus up\`.\n` +
      `The old data is in ${retainedDataDir}. Delete it once you have verified the result.`
    );
  }
  const hint = targetMajor
    ? ''
    : ' No newer version is installed. `calbus upgrade-postgres VERSION` downloads one.';
  return `The data is at Postgres ${oldMajor}.${hint}`;
}
