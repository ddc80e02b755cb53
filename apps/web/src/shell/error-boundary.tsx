import { Component, type ReactNode } from 'react';
import { ErrorState } from '../ui/error-state.tsx';

/** Also catches a failed import of a screen's chunk, as after a server upgrade, so retrying reloads the page. */
export class ErrorBoundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error) {
    return { error };
  }

  override render() {
    const { error } = this.state;
    return error ? <ErrorState error={error} onRetry={() => location.reload()} /> : this.props.children;
  }
}
