import type { Scenario, Size } from "../harness/scenario.js";
import { leadOver, speedUp } from "../harness/targets.js";
import { airflowFanout } from "../sides/airflow.js";
import { bareBullMq, throughBroker } from "../sides/dagfleet-broker.js";
import { wideFanout } from "../workloads.js";

const crew = { size: [30_000, 1000] satisfies Size, workers: 2, slots: 32 } as const;
const bare = bareBullMq(crew);

const sleeping = { workload: wideFanout(100), size: [2400, 80], slots: 4 } as const;
const one = throughBroker({ ...sleeping, workers: 1 });
const four = throughBroker({ ...sleeping, workers: 4 });

export default [
  {
    name: "broker",
    title: "TypeScript fan-out on workers, with PostgreSQL and Redis",
    unit: "tasks/s",
    measurements: [throughBroker({ workload: wideFanout(0), ...crew }), airflowFanout, bare],
    targets: [
      leadOver(airflowFanout, 100),
      {
        on: bare,
        judge: ({ lead }) => (lead === undefined ? undefined : { target: "a third", met: lead >= 1 / 3 }),
      },
    ],
  },
  {
    name: "workers",
    title: "Tasks that sleep 100 ms, on one worker and on four",
    unit: "tasks/s",
    measurements: [one, four],
    targets: [speedUp(one, four, 3.5)],
  },
] satisfies Scenario[];
