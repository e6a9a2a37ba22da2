import { lazy, type ReactNode } from "react";
import { Route, Router, Switch } from "wouter";
import { useBrowserLocation } from "wouter/use-browser-location";
import type { Me } from "./api/types";
import { Shell } from "./shell/shell";
import { NotFound } from "./views/not-found";

const DagPage = lazy(() => import("./views/dag/dag-page"));
const RunPage = lazy(() => import("./views/run/run-page"));
const TaskPage = lazy(() => import("./views/task/task-page"));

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
