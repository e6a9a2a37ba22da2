import { Dialog as Base } from "@base-ui/react/dialog";
import { X } from "lucide-react";
import { type ReactNode, useRef } from "react";
import { Button } from "./button";
import "./overlays.css";

interface DialogProps {
  title: ReactNode;
  description?: ReactNode;
  onClose(): void;
  /** Called by Enter, and by an action of `type="submit"`. */
  onSubmit?(): void;
  /** The buttons after Cancel. */
  actions?: ReactNode;
  closeLabel?: string;
  wide?: boolean;
  children?: ReactNode;
}

/** It is open for as long as it is rendered. A stray click outside does not throw a form away. */
export function Dialog(props: DialogProps): ReactNode {
  const { title, description, onClose, onSubmit, actions, closeLabel = "Cancel", wide, children } = props;
  const form = useRef<HTMLFormElement>(null);
  const firstField = (): HTMLElement | true =>
    form.current?.querySelector<HTMLElement>(":is(input, select, textarea):enabled") ?? true;
  return (
    <Base.Root open onOpenChange={onClose} disablePointerDismissal>
      <Base.Portal>
        <Base.Backdrop className="backdrop" />
        <Base.Popup className="dialog" data-wide={wide || undefined} initialFocus={firstField}>
          <form
            ref={form}
            noValidate
            onSubmit={(event) => {
              event.preventDefault();
              onSubmit?.();
            }}
          >
            <div className="dialog-head">
              <Base.Title>{title}</Base.Title>
              {description && <Base.Description className="muted">{description}</Base.Description>}
            </div>
            {children && <div className="dialog-body stack">{children}</div>}
            <div className="dialog-foot row">
              <Button onClick={onClose}>{closeLabel}</Button>
              {actions}
            </div>
            <Button
              className="dialog-close"
              variant="quiet"
              icon={X}
              aria-label="Close"
              tabIndex={-1}
              onClick={onClose}
            />
          </form>
        </Base.Popup>
      </Base.Portal>
    </Base.Root>
  );
}
