import { CircleAlert } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Button } from "../components/button";
import { Empty } from "../components/status";

/** Also catches a view whose code is gone, because the server was upgraded under an open tab. */
export class CrashBoundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    const reload = <Button onClick={() => location.reload()}>Reload</Button>;
    return (
      <Empty icon={CircleAlert} title="This view could not be shown" action={reload}>
        {this.state.error.message}
      </Empty>
    );
  }
}
