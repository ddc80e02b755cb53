import { Label } from './values.ts';

/** Matches whitespace and characters that render as nothing, such as U+200B. */
const BLANK_PATTERN = /^[\s\p{Default_Ignorable_Code_Point}]+$/u;

/** The name of a resource. Unlike other labels, it must have a visible character. */
export const DisplayName = Label.refine((name) => !BLANK_PATTERN.test(name), 'must not be blank');
