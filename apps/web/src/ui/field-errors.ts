import type { ValidationIssue } from '@calbus/client';
import { formatIssueMessage, formatLabeledIssue, getValidationIssues } from '../api/error-messages.ts';

export interface FormFeedback {
  /** Messages by form path. */
  fieldErrors: Record<string, string>;
  firstInvalidInput?: HTMLElement;
  /** The part of the error that no visible field shows. */
  alertMessage: string;
}

/** Returns the input whose form path is the longest suffix of `path`. A list's input also stands for its elements. */
function findInput(formElement: HTMLElement, path: ValidationIssue['path']): HTMLInputElement | undefined {
  const inputs = [...formElement.querySelectorAll<HTMLInputElement>('[data-path]')];
  const listPath = path.slice(0, path.findLastIndex((key) => typeof key === 'string') + 1);
  return [path, listPath]
    .flatMap((keys) => keys.map((_key, index) => keys.slice(index).join('.')))
    .map((formPath) => inputs.find(({ dataset }) => dataset.path === formPath))
    .find(Boolean);
}

/** Assigns each validation issue of `error` to its field in `formElement`, if that field is displayed. */
export function createFormFeedback(formElement: HTMLElement, error: Error): FormFeedback {
  const issues = getValidationIssues(error);
  const fieldErrors: Record<string, string> = {};
  const alertSentences = issues.length > 0 ? [] : [error.message];
  let firstInvalidInput: HTMLElement | undefined;
  for (const issue of issues) {
    const input = findInput(formElement, issue.path);
    if (input?.offsetParent) {
      fieldErrors[input.dataset.path as string] ??= formatIssueMessage(issue);
      firstInvalidInput ??= input;
    } else {
      const label = input?.labels?.[0]?.textContent?.replace(/\s*\*$/, '');
      alertSentences.push(formatLabeledIssue(issue, label || undefined));
    }
  }
  return { fieldErrors, firstInvalidInput, alertMessage: alertSentences.join(' ') };
}
