import type { UseFormReturnType } from '@mantine/form';
import { useEffect, useEffectEvent } from 'react';

/** Copies `storedValues` into the unedited fields of `form` whenever they change. An edited field keeps its input. */
export function useLiveFormValues<Values extends object>(
  form: UseFormReturnType<Values>,
  storedValues: Values,
): void {
  const applyStoredValues = useEffectEvent((storedJson: string) => {
    const [initialValues, values] = [form.getInitialValues(), form.getValues()];
    const isUnedited = (field: keyof Values) =>
      JSON.stringify(values[field]) === JSON.stringify(initialValues[field]);
    const changes = Object.fromEntries(
      Object.entries(JSON.parse(storedJson)).filter(([field]) => isUnedited(field as keyof Values)),
    ) as Partial<Values>;
    form.setInitialValues({ ...initialValues, ...changes });
    form.setValues(changes);
  });
  // Serialized, so that the effect does not depend on the object's identity.
  const storedJson = JSON.stringify(storedValues);
  useEffect(() => applyStoredValues(storedJson), [storedJson]);
}
