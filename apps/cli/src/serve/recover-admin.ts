import type { Settings } from '@calbus/runtime';
import { issueAdminRecoveryToken } from '@calbus/users';
import { runWithMigratedDatabase } from './database-access.ts';

export function createAdminToken(settings: Settings): Promise<string> {
  return runWithMigratedDatabase(settings, { isExclusive: false }, issueAdminRecoveryToken);
}
