import { AddButton } from '../ui/add-button.tsx';
import { ListSection } from './list-section.tsx';
import { TOKENS } from './list-sources.ts';
import { TokenForm } from './token-form.tsx';
import { useTokenColumns } from './use-token-columns.tsx';

export function TokensSection() {
  const columns = useTokenColumns();
  return (
    <ListSection
      title="Tokens"
      description="For scripts, the command line and other browsers."
      addButton={<AddButton label="Create a token" form={<TokenForm />} />}
      source={TOKENS}
      columns={columns}
    />
  );
}
