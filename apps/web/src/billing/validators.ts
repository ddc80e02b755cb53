const MAX_TEXT_LENGTH = 500;

/** Returns an error message that starts with `label` if the API would reject `text` as a name, or else null. */
export function validateText(label: string, text: string): string | null {
  if (text.trim().length > MAX_TEXT_LENGTH) return `${label} is limited to ${MAX_TEXT_LENGTH} characters`;
  return /[\p{Cc}\p{Cs}]/u.test(text.trim()) ? `${label} must not contain tabs or control characters` : null;
}

export const createTextValidator = (label: string) => (text: string) => validateText(label, text);

export function validateTextList(label: string, texts: string[], maxCount: number): string | null {
  if (texts.length > maxCount) return `${label} is limited to ${maxCount} items`;
  return texts.map((text) => validateText(`Each of “${label}”`, text)).find(Boolean) ?? null;
}

/** `date` is the value of a date input, whose year can have up to six digits. */
export const validateDate = (label: string, date: string): string | null =>
  /^\d{4}-/.test(date) && date >= '1900' && date < '9000'
    ? null
    : `${label} must be a date in the years 1900 to 8999`;

export const validateCurrency = (code: string): string | null =>
  !code.trim() || Intl.supportedValuesOf('currency').includes(code.trim().toUpperCase())
    ? null
    : 'Currency must be a three-letter code, such as EUR';

export const ASSIGNMENT_VALIDATORS = {
  client: createTextValidator('Client'),
  project: createTextValidator('Project'),
};
