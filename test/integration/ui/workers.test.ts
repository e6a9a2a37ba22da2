import { onTestFinished, test } from "vitest";
import { expectAccessible, openPage } from "../../support/browser.js";
import { startCluster, trigger } from "../../support/cluster.js";
import { startRedis } from "../../support/services.js";

test("remote workers are listed as they come and go, with their queues and their load", async () => {
  const redis = await startRedis();
  onTestFinished(() => redis.stop());
  const dag = { train: { tasks: { fit: { run: "sleep 600", queue: "gpu" } } } };
  const cluster = await startCluster({ redis }, { "dags/train.yml": JSON.stringify(dag) });
  const server = await cluster.serve();
  const page = await openPage(server, "/workers");
  await page.getByText("No workers").waitFor();

  const worker = await cluster.worker(["--queue", "big,gpu", "--concurrency", "3"]);
  await trigger(server, "train");
  await page
    .getByRole("row", { name: /1 of 3 big, gpu/ })
    .filter({ hasText: worker.id })
    .waitFor();
  await expectAccessible(page);
  worker.child.kill("SIGTERM");
  await page.getByText("Draining").waitFor();
  worker.child.kill("SIGINT");
  await page.getByText("No workers").waitFor();
});
