import { Toast } from "@base-ui/react/toast";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import { sentence } from "../lib/format";
import { Button } from "./button";
import "./overlays.css";

const manager = Toast.createToastManager();

export function toast(title: string, description?: ReactNode): void {
  manager.add({ title, description, type: "success" });
}

/** It stays until it is dismissed. */
export function toastError(error: Error): void {
  manager.add({
    title: "That did not work",
    description: sentence(error.message),
    type: "failed",
    timeout: 0,
  });
}

export function Toasts(): ReactNode {
  return (
    <Toast.Provider toastManager={manager} timeout={6000}>
      <Toast.Portal>
        <Toast.Viewport className="toasts">
          <ToastList />
        </Toast.Viewport>
      </Toast.Portal>
    </Toast.Provider>
  );
}

function ToastList(): ReactNode {
  return Toast.useToastManager().toasts.map((each) => (
    <Toast.Root key={each.id} toast={each} className="toast">
      <span className="mark" data-state={each.type} />
      <div>
        <Toast.Title />
        <Toast.Description className="muted" />
      </div>
      <Button
        variant="quiet"
        size="small"
        icon={X}
        aria-label="Dismiss"
        onClick={() => manager.close(each.id)}
      />
    </Toast.Root>
  ));
}
