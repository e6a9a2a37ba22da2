import { Menu } from "@base-ui/react/menu";
import { Check, CircleUser, LogOut, Monitor, Moon, Sun } from "lucide-react";
import { type ReactNode, useState } from "react";
import { signOut } from "../api/session";
import type { Me } from "../api/types";
import { toastError } from "../components/toast";
import { applyTheme, storedTheme, type Theme } from "./theme";

const THEMES = [
  { id: "system", label: "System theme", Icon: Monitor },
  { id: "light", label: "Light", Icon: Sun },
  { id: "dark", label: "Dark", Icon: Moon },
];

export function UserMenu({ me }: { me: Me }): ReactNode {
  const [theme, setTheme] = useState(storedTheme);
  const choose = (chosen: Theme): void => {
    applyTheme(chosen);
    setTheme(chosen);
  };
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger className="button" data-variant="quiet" aria-label={`${me.name}: account and theme`}>
        <CircleUser aria-hidden />
        <span className="wide-only">{me.name}</span>
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Positioner align="end" sideOffset={6}>
          <Menu.Popup className="menu">
            <Menu.Group>
              <Menu.GroupLabel className="menu-about">
                <b>{me.name}</b>
                <div className="muted small">
                  {me.role.replace("_", "-")} · dagfleet {me.version}
                </div>
              </Menu.GroupLabel>
              <Menu.Item onClick={() => signOut().catch(toastError)}>
                <LogOut aria-hidden /> Sign out
              </Menu.Item>
            </Menu.Group>
            <Menu.Separator />
            <Menu.RadioGroup value={theme} onValueChange={choose}>
              {THEMES.map(({ id, label, Icon }) => (
                <Menu.RadioItem key={id} value={id}>
                  <Icon aria-hidden /> {label}
                  {id === theme && <Check className="push" aria-hidden />}
                </Menu.RadioItem>
              ))}
            </Menu.RadioGroup>
          </Menu.Popup>
        </Menu.Positioner>
      </Menu.Portal>
    </Menu.Root>
  );
}
