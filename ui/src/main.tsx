import "./styles/base.css";
import { CSPProvider } from "@base-ui/react/csp-provider";
import { QueryClientProvider } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { createRoot } from "react-dom/client";
import { queryClient } from "./api/queries";
import { useSession } from "./api/session";
import { Loaded } from "./components/status";
import { Toasts } from "./components/toast";
import { setUrlParams } from "./lib/url-state";
import { Routes } from "./routes";
import { SignIn } from "./shell/sign-in";
import { applyTheme, storedTheme } from "./shell/theme";

// The server redirects a link that works, so a token that is still in the address was refused.
const isLinkStale = new URLSearchParams(location.search).has("token");
if (isLinkStale) setUrlParams({ token: undefined });

function App(): ReactNode {
  return (
    <Loaded query={useSession()}>
      {(me) => (me ? <Routes me={me} /> : <SignIn isLinkStale={isLinkStale} />)}
    </Loaded>
  );
}

applyTheme(storedTheme());
createRoot(document.getElementById("root") as HTMLElement).render(
  <QueryClientProvider client={queryClient}>
    <CSPProvider disableStyleElements>
      <App />
      <Toasts />
    </CSPProvider>
  </QueryClientProvider>,
);
