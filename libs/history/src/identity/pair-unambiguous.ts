export interface PairingRule<Left, Right> {
  getLeftKeys(left: Left): string[];
  getRightKey(right: Right): string;
  /** Checked only for an unambiguous pair. */
  isAccepted?(left: Left, right: Right): boolean;
}

/**
 * Applies `rules` in order, each in linear time. A pair is returned, and removed from the sets, if its items share
 * a key with each other and with no third item.
 */
export function pairUnambiguous<Left, Right>(
  lefts: Set<Left>,
  rights: Set<Right>,
  rules: PairingRule<Left, Right>[],
): [Left, Right][] {
  const pairs: [Left, Right][] = [];
  for (const { getLeftKeys, getRightKey, isAccepted } of rules) {
    if (lefts.size === 0 || rights.size === 0) break;
    const rightsByKey = Map.groupBy(rights, getRightKey);
    // Null marks a key that cannot be paired.
    const leftsByKey = new Map<string, Left | null>();
    for (const left of lefts) {
      const keys = getLeftKeys(left).filter((key) => rightsByKey.has(key));
      for (const key of keys) leftsByKey.set(key, keys.length > 1 || leftsByKey.has(key) ? null : left);
    }
    for (const [key, left] of leftsByKey) {
      const candidates = rightsByKey.get(key) as Right[];
      const right = candidates[0] as Right;
      if (left === null || candidates.length > 1 || isAccepted?.(left, right) === false) continue;
      lefts.delete(left);
      rights.delete(right);
      pairs.push([left, right]);
    }
  }
  return pairs;
}
