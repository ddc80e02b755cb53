import { useComputedColorScheme, useMantineColorScheme } from '@mantine/core';
import { Moon, Sun } from 'lucide-react';
import { IconButton } from '../ui/icon-button.tsx';

export function ColorSchemeToggle() {
  const { setColorScheme } = useMantineColorScheme();
  const nextScheme = useComputedColorScheme() === 'dark' ? 'light' : 'dark';
  return (
    <IconButton label={`Use the ${nextScheme} theme`} onClick={() => setColorScheme(nextScheme)}>
      {nextScheme === 'dark' ? <Moon /> : <Sun />}
    </IconButton>
  );
}
