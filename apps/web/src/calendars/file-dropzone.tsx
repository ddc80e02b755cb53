import { FileButton, Loader, Stack, Text, UnstyledButton } from '@mantine/core';
import { FileUp } from 'lucide-react';
import { type DragEvent, useRef, useState } from 'react';

interface Props {
  /** A drop can have several files even without `isMultiple`, which limits only the file picker. */
  onFiles(files: [File, ...File[]]): void;
  isMultiple?: boolean;
  /** The file that is being uploaded. */
  currentFileName: string | undefined;
}

export function FileDropzone({ onFiles, isMultiple = false, currentFileName }: Props) {
  const [isDragOver, setIsDragOver] = useState(false);
  const resetRef = useRef<() => void>(null);
  const isUploading = currentFileName !== undefined;
  const prompt = isMultiple
    ? 'Drop .ics files or a Google Takeout zip here, or choose them'
    : 'Drop an .ics file or a Google Takeout zip here, or choose one';

  function handleSelection(selection: File | File[] | null): void {
    const [firstFile, ...otherFiles] = [selection ?? []].flat();
    if (firstFile) onFiles([firstFile, ...otherFiles]);
    resetRef.current?.();
  }

  function handleDragEvent(event: DragEvent): void {
    event.preventDefault();
    setIsDragOver(event.type === 'dragover');
    if (event.type === 'drop') handleSelection([...event.dataTransfer.files]);
  }

  return (
    <FileButton
      multiple={isMultiple}
      onChange={handleSelection}
      resetRef={resetRef}
      accept=".ics,.ical,.zip,text/calendar"
    >
      {(props) => (
        <UnstyledButton
          {...props}
          className="file-dropzone"
          mod={{ dragging: isDragOver }}
          aria-busy={isUploading}
          onDragOver={handleDragEvent}
          onDragLeave={handleDragEvent}
          onDrop={handleDragEvent}
        >
          <Stack align="center" gap={6} component="span">
            {isUploading ? <Loader size={20} /> : <FileUp size={20} />}
            <Text span ta="center" className="wrapped-text">
              {isUploading ? `Uploading ${currentFileName}…` : prompt}
            </Text>
          </Stack>
        </UnstyledButton>
      )}
    </FileButton>
  );
}
