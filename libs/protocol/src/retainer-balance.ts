// Imports no schema, so that the web app and the CLI do not load zod.

import type { RetainerUsage } from './timesheet-charges.ts';

export interface RetainerBalance {
  availableMinutes: number;
  usedMinutes: number;
  plannedMinutes: number;
  /** `availableMinutes` minus `usedMinutes`. Negative if there is overage. */
  remainingMinutes: number;
}

/** Splits the month's time into that used through `date`, inclusive, and that planned after it. */
export function calculateRetainerBalance(usage: RetainerUsage, date: string): RetainerBalance {
  const sumMinutes = (days: RetainerUsage['days']): number =>
    Math.max(
      0,
      days.reduce((total, { minutes }) => total + minutes, 0),
    );
  const availableMinutes = usage.includedMinutes + usage.carriedMinutes;
  const usedMinutes = sumMinutes(usage.days.filter((day) => day.date <= date));
  const plannedMinutes = sumMinutes(usage.days.filter((day) => day.date > date));
  return { availableMinutes, usedMinutes, plannedMinutes, remainingMinutes: availableMinutes - usedMinutes };
}
