import { Page } from '../ui/page.tsx';
import { QueryBoundary } from '../ui/query-boundary.tsx';
import { ClientsSection } from './clients-section.tsx';
import { PreferencesSection } from './preferences-section.tsx';
import { RulesSection } from './rules-section.tsx';
import { SellerSection } from './seller-section.tsx';
import { useSettings } from './settings.ts';

export default function BillingScreen() {
  return (
    <Page title="Clients and rules" description="Whose time an event is, and what it costs.">
      <QueryBoundary query={useSettings()}>
        {(settings) => (
          <>
            <ClientsSection clients={settings.clients} />
            <RulesSection rules={settings.rules} />
            <SellerSection settings={settings} />
            <PreferencesSection settings={settings} />
          </>
        )}
      </QueryBoundary>
    </Page>
  );
}
