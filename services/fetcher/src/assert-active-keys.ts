import { type Bus, requestSubjects, sendRequest, subscribeToTopic, topics } from '@calbus/bus';
import type { Keyring } from '@calbus/runtime';

/**
 * Throws if `keyring` lacks an active key, since every job would then fail. The active key IDs come from a
 * running gateway. If none replies, they are checked when a gateway starts, and a mismatch is fatal.
 */
export async function assertHasActiveKeys(bus: Bus, keyring: Keyring): Promise<void> {
  subscribeToTopic(bus, topics.activeKeyIds, {}, ({ keyIds }) => {
    try {
      keyring.assertHasKeys(keyIds);
    } catch (error) {
      bus.runtime.onFatalError(error);
    }
  });
  const [keyIds = []] = await sendRequest(bus, requestSubjects.activeKeyIds, () => true);
  keyring.assertHasKeys(keyIds);
}
