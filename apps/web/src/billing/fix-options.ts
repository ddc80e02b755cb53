/** The props of a settings form that is opened to complete an invoice. */
export interface FixProps {
  /** Messages by form path. */
  initialErrors?: Record<string, string>;
  onSaved?(): void;
}

/** Returns `useForm` options that show `initialErrors`, and focus the first input that has one. */
export const createFixOptions = (initialErrors: FixProps['initialErrors'] = {}) => ({
  initialErrors,
  enhanceGetInputProps: ({ field }: { field: string }) =>
    field in initialErrors ? { 'data-autofocus': true } : undefined,
});
