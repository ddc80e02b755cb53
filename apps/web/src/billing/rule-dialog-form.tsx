import type { UseFormReturnType } from '@mantine/form';
import type { ReactNode } from 'react';
import { DialogForm } from '../ui/dialog-form.tsx';
import { RuleEffect } from './rule-effect.tsx';
import { SETTINGS_TOPICS } from './settings.ts';
import { type RuleProposal, useRulePreview } from './use-rule-preview.ts';

interface Props<Values> {
  form: UseFormReturnType<Values>;
  /** Undefined while the form is invalid or changes no rule. */
  proposal: RuleProposal | undefined;
  /** Runs after the rules are saved. */
  saveOtherValues?(): Promise<unknown>;
  submitLabel?: string;
  secondaryAction?: ReactNode;
  children: ReactNode;
}

/** The form of every change of rules. It cannot be submitted until the effect of `proposal` is on screen. */
export function RuleDialogForm<Values>(props: Props<Values>) {
  const { form, proposal, saveOtherValues, submitLabel = 'Save', secondaryAction, children } = props;
  const previewState = useRulePreview(proposal);

  async function saveValues(): Promise<void> {
    await previewState.saveRules();
    await saveOtherValues?.();
  }

  return (
    <DialogForm
      form={form}
      saveValues={saveValues}
      invalidatedTopics={SETTINGS_TOPICS}
      submitLabel={previewState.error ? `${submitLabel} anyway` : submitLabel}
      isSubmitDisabled={previewState.isPending}
      secondaryAction={secondaryAction}
    >
      {children}
      {proposal && <RuleEffect {...previewState} />}
    </DialogForm>
  );
}
