import { Button, FileButton, Group, Text } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { useRef } from 'react';
import { api } from '../api/client.ts';
import { useAction } from '../api/use-action.ts';
import { useCanWrite } from '../sign-in/session.ts';
import { QueryBoundary } from '../ui/query-boundary.tsx';
import { RemoveButton } from '../ui/remove-button.tsx';

/** The API's `MAX_LOGO_BYTES`, checked here so that a large file is not read and sent. */
const MAX_LOGO_KIB = 512;

async function uploadLogo(file: File) {
  if (file.size > MAX_LOGO_KIB * 1024)
    throw new Error(
      `${file.name} has ${Math.ceil(file.size / 1024)} KiB, and the limit is ${MAX_LOGO_KIB} KiB.`,
    );
  const bytes = new Uint8Array(await file.arrayBuffer());
  return api.setInvoiceLogo({ data: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join('')) });
}

export function LogoField() {
  const canWrite = useCanWrite();
  const logoQuery = useQuery({ queryKey: ['invoices', 'logo'], queryFn: () => api.getInvoiceLogo() });
  const uploadMutation = useAction(uploadLogo, { invalidatedTopics: ['invoices'] });
  const resetInputRef = useRef<() => void>(null);

  function handleFile(file: File | null): void {
    if (file) uploadMutation.mutate(file);
    // Otherwise selecting the same file again would fire no event.
    resetInputRef.current?.();
  }

  return (
    <QueryBoundary query={logoQuery}>
      {({ logo }) => (
        <Group gap="xs">
          {logo ? (
            <img
              className="invoice-logo"
              alt="Your logo"
              src={`data:${logo.contentType};base64,${logo.data}`}
            />
          ) : (
            <Text c="dimmed" w="100%">
              None. A PNG or JPEG of up to {MAX_LOGO_KIB} KiB.
            </Text>
          )}
          {canWrite && (
            <FileButton accept="image/png,image/jpeg" resetRef={resetInputRef} onChange={handleFile}>
              {(buttonProps) => (
                <Button size="xs" variant="default" loading={uploadMutation.isPending} {...buttonProps}>
                  {logo ? 'Replace the logo' : 'Upload a logo'}
                </Button>
              )}
            </FileButton>
          )}
          {logo && (
            <RemoveButton
              name="the logo"
              confirmMessage="Invoices that you have issued keep it."
              invalidatedTopics={['invoices']}
              removeItem={() => api.setInvoiceLogo({ data: null })}
            />
          )}
        </Group>
      )}
    </QueryBoundary>
  );
}
