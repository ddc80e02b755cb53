import { ApiError, type ValidationIssue } from '@calbus/protocol';

/** Matches leading field paths, such as `calendars.3: refreshSeconds: `. */
const PATH_PREFIX_PATTERN = /^([a-z]\w*(\.\w+)*: )*/;

/** Adds `issues` to a command's 400 error whose message starts with a field's path, or that concerns `url`. */
export function addFieldIssue(error: ApiError): ApiError {
  const { status, code, message, details } = error;
  if (status !== 400 || details.issues) return error;
  const prefix = PATH_PREFIX_PATTERN.exec(message)?.[0] ?? '';
  const path = (prefix.match(/\w+/g) ?? []).map((key) => (/^\d+$/.test(key) ? Number(key) : key));
  if (code === 'invalid_url' && path.at(-1) !== 'url') path.push('url');
  if (path.length === 0) return error;
  const issues: ValidationIssue[] = [{ path, message: message.slice(prefix.length).replace(/\.$/, '') }];
  return new ApiError(status, code, message, { ...details, issues });
}
