export const validateName = (name: string) => (name.trim() ? null : 'Enter a name that is not only spaces');

export const validateOptionalName = (name: string) => (name ? validateName(name) : null);

export const validateSelection = (values: string[]) => (values.length > 0 ? null : 'Choose at least one');

/** Returns the fields of `edited` that differ from `initial`, so that an update keeps changes from another tab. */
export function getChangedFields<Fields extends object>(initial: Fields, edited: Fields): Partial<Fields> {
  return Object.fromEntries(
    Object.entries(edited).filter(
      ([field, value]) => JSON.stringify(value) !== JSON.stringify(initial[field as keyof Fields]),
    ),
  ) as Partial<Fields>;
}
