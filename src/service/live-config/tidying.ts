import { Session } from "node:inspector";
import { getHeapStatistics } from "node:v8";

const IDLE_MS = 5000;
const WORTH_FREEING_BYTES = 24 * 1024 * 1024;

/**
 * Gives a function to call after each piece of work. A thread that then idles never collects its garbage by
 * itself, and would keep the peak of its largest compile for days.
 */
export function tidier(): () => void {
  const heapSize = (): number => getHeapStatistics().total_heap_size;
  let tidySize = heapSize();
  const timer = setTimeout(() => {
    if (heapSize() - tidySize < WORTH_FREEING_BYTES) return;
    // A session within the thread opens no port. It is the one way to collect that needs no flag.
    const session = new Session();
    session.connect();
    session.post("HeapProfiler.collectGarbage", () => {
      tidySize = heapSize();
      setImmediate(() => session.disconnect());
    });
  }, IDLE_MS).unref();
  return () => void timer.refresh();
}
