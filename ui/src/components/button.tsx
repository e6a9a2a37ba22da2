import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { useCan } from "../api/session";
import type { Role } from "../api/types";
import "./controls.css";

export interface ButtonProps extends ComponentProps<"button"> {
  variant?: "plain" | "primary" | "danger" | "quiet";
  size?: "small";
  icon?: LucideIcon;
  /** It ignores clicks, but keeps the focus. */
  busy?: boolean;
  /** A weaker role does not see the button. */
  needs?: Role;
}

/** With an icon and no text, give it an `aria-label`. A link looks the same with `className="button"`. */
export function Button(props: ButtonProps): ReactNode {
  const { variant = "plain", size, icon: Icon, busy, needs, children, className = "", ...rest } = props;
  if (needs) return <RoleButton {...props} needs={needs} />;
  return (
    <button
      type="button"
      title={rest["aria-label"]}
      {...rest}
      className={`button ${className}`}
      data-variant={variant}
      data-size={size}
      data-icon-only={children === undefined || undefined}
      {...(busy && { "aria-disabled": true, onClick: (event) => event.preventDefault() })}
    >
      {busy ? <span className="spinner" /> : Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}

function RoleButton({ needs, ...props }: ButtonProps & { needs: Role }): ReactNode {
  return useCan(needs) && <Button {...props} />;
}
