import { type DaySegment, OverlapTier, type Span } from './work-item.ts';

/** These bound the overlaps reported for one instant or day, which keeps their total linear in the entry count. */
const MAX_REPORTED_LOSERS = 5;
const MAX_EXAMINED_INTERVALS = 32;

export interface OverlapParticipant {
  entryId: string;
  client: string | null;
  title: string;
}

/** Time that entries of two clients share. It is allocated to `winner`. */
export interface Overlap {
  date: string;
  /** Null if `loser` is an all-day event. */
  span: Span | null;
  seconds: number;
  winner: OverlapParticipant;
  loser: OverlapParticipant;
}

/** Time that is locked or deducted. It takes priority over every segment. */
export interface ReservedInterval extends OverlapParticipant {
  /** Null if the time does not reduce that date's all-day events. */
  date: string | null;
  seconds: number;
  spans: Span[];
}

interface SweepInterval {
  start: number;
  end: number;
  tier: OverlapTier;
  participant: OverlapParticipant;
  /** Undefined for reserved time. */
  segment?: DaySegment;
  /** The latest overlap in which this interval is the `loser`. */
  lastOverlap?: Overlap;
}

export function toParticipant({ id, workItem }: DaySegment): OverlapParticipant {
  return { entryId: id, client: workItem.client, title: workItem.title };
}

function allocateSpan(segment: DaySegment, start: number, end: number): void {
  segment.allocatedSeconds += end - start;
  const lastSpan = segment.allocatedSpans.at(-1);
  if (lastSpan?.[1] === start) lastSpan[1] = end;
  else segment.allocatedSpans.push([start, end]);
}

function recordOverlap(
  loser: SweepInterval,
  winner: OverlapParticipant,
  [start, end]: Span,
  overlaps: Overlap[],
): void {
  const { lastOverlap } = loser;
  if (lastOverlap?.winner === winner && lastOverlap.span?.[1] === start) {
    lastOverlap.span[1] = end;
    lastOverlap.seconds += end - start;
  } else if (loser.segment) {
    loser.lastOverlap = {
      date: loser.segment.date,
      span: [start, end],
      seconds: end - start,
      winner,
      loser: loser.participant,
    };
    overlaps.push(loser.lastOverlap);
  }
}

/** Returns the active intervals with the highest priority, highest first, and drops ended ones from `stacks`. */
function getTopIntervals(stacks: SweepInterval[][], instant: number): SweepInterval[] {
  const intervals: SweepInterval[] = [];
  for (const stack of stacks) {
    for (let index = stack.length - 1; index >= 0 && intervals.length < MAX_EXAMINED_INTERVALS; index--) {
      const interval = stack[index] as SweepInterval;
      if (interval.end > instant) intervals.push(interval);
      else stack.splice(index, 1);
    }
  }
  return intervals;
}

/**
 * Allocates each second to one of `intervals`, which are in ascending priority, with a sweep line. Each tier's
 * active intervals form a stack with the highest priority on top.
 */
function allocateTimedIntervals(intervals: SweepInterval[], overlaps: Overlap[]): void {
  intervals.sort((a, b) => a.start - b.start);
  const boundaries = Float64Array.from(intervals.flatMap(({ start, end }) => [start, end])).sort();
  const stacksByDescendingTier = Object.values(OverlapTier).map((): SweepInterval[] => []);
  let nextIndex = 0;
  let start = Number.NEGATIVE_INFINITY;
  for (const end of boundaries) {
    if (end === start) continue;
    for (
      let interval = intervals[nextIndex];
      interval && interval.start <= start;
      interval = intervals[++nextIndex]
    )
      stacksByDescendingTier[OverlapTier.locked - interval.tier]?.push(interval);
    const [winner, ...losers] = getTopIntervals(stacksByDescendingTier, start);
    if (winner?.segment) allocateSpan(winner.segment, start, end);
    if (winner?.participant.client && losers.length > 0) {
      const reportedClients = new Set([null, winner.participant.client]);
      for (const loser of losers) {
        if (reportedClients.has(loser.participant.client) || reportedClients.size >= MAX_REPORTED_LOSERS + 2)
          continue;
        reportedClients.add(loser.participant.client);
        recordOverlap(loser, winner.participant, [start, end], overlaps);
      }
    }
    start = end;
  }
}

function isAllDayWithDefaultDuration({ workItem }: DaySegment): boolean {
  return workItem.secondsPerDay !== null && workItem.adjustment?.minutes === undefined;
}

/** Allocates to each all-day segment of one date its `durationSeconds` minus the time of higher priority. */
function allocateAllDaySegments(
  daySegments: DaySegment[],
  reservedIntervals: ReservedInterval[],
  overlaps: Overlap[],
): void {
  const orderedSegments = [
    ...daySegments.filter((segment) => !isAllDayWithDefaultDuration(segment)),
    ...daySegments.filter(isAllDayWithDefaultDuration).reverse(),
  ].sort((a, b) => b.workItem.tier - a.workItem.tier);
  const allocations = reservedIntervals.map((interval) => ({
    participant: interval as OverlapParticipant,
    seconds: interval.seconds,
  }));
  let allocatedSeconds = allocations.reduce((sum, { seconds }) => sum + seconds, 0);
  const allDayClients = new Set<string | null>();
  for (const segment of orderedSegments) {
    const participant = toParticipant(segment);
    const { client } = participant;
    if (isAllDayWithDefaultDuration(segment)) {
      segment.allocatedSeconds = Math.max(0, segment.durationSeconds - allocatedSeconds);
      const isReported =
        client !== null && !allDayClients.has(client) && allDayClients.size <= MAX_REPORTED_LOSERS;
      allDayClients.add(client);
      let remainingSeconds = segment.durationSeconds;
      for (const allocation of isReported ? allocations : []) {
        const seconds = Math.min(allocation.seconds, remainingSeconds);
        remainingSeconds -= seconds;
        if (seconds > 0 && client !== allocation.participant.client)
          overlaps.push({
            date: segment.date,
            span: null,
            seconds,
            winner: allocation.participant,
            loser: participant,
          });
      }
    }
    if (segment.allocatedSeconds > 0) allocations.push({ participant, seconds: segment.allocatedSeconds });
    allocatedSeconds += segment.allocatedSeconds;
  }
}

/**
 * Sets each segment's `allocatedSeconds` and `allocatedSpans` so that no time is counted twice.
 * `segments` must be in `compareByOverlapPriority` order.
 */
export function resolveOverlaps(segments: DaySegment[], reservedIntervals: ReservedInterval[]): Overlap[] {
  const overlaps: Overlap[] = [];
  const intervals: SweepInterval[] = reservedIntervals.flatMap((participant) =>
    participant.spans.map(([start, end]) => ({ start, end, tier: OverlapTier.locked, participant })),
  );
  for (const segment of segments) {
    const { workItem, start, end } = segment;
    const hasEnteredDuration = workItem.manualEntryId !== null || !isAllDayWithDefaultDuration(segment);
    segment.allocatedSeconds =
      workItem.secondsPerDay !== null && hasEnteredDuration ? segment.durationSeconds : 0;
    segment.allocatedSpans = [];
    if (workItem.secondsPerDay === null && end > start)
      intervals.push({ start, end, tier: workItem.tier, participant: toParticipant(segment), segment });
  }
  allocateTimedIntervals(intervals, overlaps);

  const reservedByDate = Map.groupBy(reservedIntervals, ({ date }) => date);
  const calendarSegments = segments.filter(({ workItem }) => workItem.manualEntryId === null);
  for (const [date, daySegments] of Map.groupBy(calendarSegments, (segment) => segment.date))
    if (daySegments.some(isAllDayWithDefaultDuration))
      allocateAllDaySegments(daySegments, reservedByDate.get(date) ?? [], overlaps);
  return overlaps;
}
