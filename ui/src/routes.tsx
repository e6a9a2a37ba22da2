import { lazy, type ReactNode } from "react";
import { Route, Router, Switch } from "wouter";
import { useBrowserLocation } from "wouter/use-browser-location";
import type { Me } from "./api/types";
import { Shell } from "./shell/shell";
import { ConfigPage } from "./views/config/config-page";
import { FleetPage } from "./views/fleet/fleet-page";
import { AuditPage } from "./views/lists/audit-page";
import { PoolsPage, RateLimitsPage, WorkersPage } from "./views/lists/capacity-pages";
import { DagsPage } from "./views/lists/dags-page";
import { RunsPage } from "./views/lists/runs-page";
import { NotFound } from "./views/not-found";
import { OverviewPage } from "./views/overview/overview-page";
import { RunPage } from "./views/run/run-page";
import { TaskPage } from "./views/task/task-page";

// It alone needs large libraries. React holds a lazy page back for up to 300 ms, so the others are not.
const DagPage = lazy(() => import("./views/dag/dag-page"));

/** The router half decodes a path. Escaping it once more leaves each segment to be decoded once, in full. */
function useEncodedLocation(): ReturnType<typeof useBrowserLocation> {
  const [path, navigate] = useBrowserLocation();
  return [path.replaceAll("%", "%25"), navigate];
}

const decode = decodeURIComponent;

/** `lib/paths.ts` makes these addresses. */
export function Routes({ me }: { me: Me }): ReactNode {
  return (
    <Router hook={useEncodedLocation}>
      <Shell me={me}>
        <Switch>
          <Route path="/" component={OverviewPage} />
          <Route path="/config" component={ConfigPage} />
          <Route path="/fleets/:id">{({ id }) => <FleetPage fleetId={decode(id)} />}</Route>
          <Route path="/dags" component={DagsPage} />
          <Route path="/runs" component={RunsPage} />
          <Route path="/pools" component={PoolsPage} />
          <Route path="/rate-limits" component={RateLimitsPage} />
          <Route path="/workers" component={WorkersPage} />
          <Route path="/audit" component={AuditPage} />
          <Route path="/dags/:id">{({ id }) => <DagPage dagId={decode(id)} />}</Route>
          <Route path="/runs/:id">{({ id }) => <RunPage runId={decode(id)} />}</Route>
          <Route path="/runs/:run/tasks/:task/:index">
            {({ run, task, index }) => (
              <TaskPage runId={decode(run)} taskId={decode(task)} mapIndex={Number(index)} />
            )}
          </Route>
          <Route component={NotFound} />
        </Switch>
      </Shell>
    </Router>
  );
}
