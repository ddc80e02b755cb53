/** The utilization below which each health tier is served: healthy, untried, failing. */
const MAX_UTILIZATION_BY_TIER = [1, 3 / 4, 1 / 16];

/** At or above this utilization each webhook gets one request, in case many healthy endpoints hang simultaneously. */
const HIGH_UTILIZATION = 1 / 4;

export interface ClaimLimits {
  /** Negative if nothing may be claimed. */
  maxHealthTier: number;
  /** Concurrent requests to a healthy webhook. Any other webhook gets one. */
  requestsPerWebhook: number;
}

/** `utilization` is the fraction of the notifier's capacity that is in use. */
export function getClaimLimits(utilization: number): ClaimLimits {
  return {
    maxHealthTier:
      MAX_UTILIZATION_BY_TIER.filter((maxUtilization) => utilization < maxUtilization).length - 1,
    requestsPerWebhook: utilization < HIGH_UTILIZATION ? 8 : 1,
  };
}
