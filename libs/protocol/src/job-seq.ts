const STAGE_INDEXES = { waiting: 0, fetching: 1, parsing: 2, ended: 3 };
const UPDATES_PER_STAGE = 100_000;

export type JobStage = keyof typeof STAGE_INDEXES;

export const SEQ_PER_EPOCH = UPDATES_PER_STAGE * Object.keys(STAGE_INDEXES).length;

/**
 * Returns the `seq` that orders a job's updates across processes. A later `epoch` sorts after every stage of
 * an earlier one, and the `ended` stage sorts after any update from a fenced worker.
 */
export function calculateJobSeq(epoch: number, stage: JobStage, updateIndex = 0): number {
  return (
    epoch * SEQ_PER_EPOCH +
    STAGE_INDEXES[stage] * UPDATES_PER_STAGE +
    Math.min(updateIndex, UPDATES_PER_STAGE - 1)
  );
}
