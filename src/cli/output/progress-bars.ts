import { createLogUpdate } from "log-update";
import type { StageProgress } from "../../core/run/progress.js";
import type { Progress, ProgressSource } from "./progress.js";
import { describeTask } from "./progress-lines.js";
import { formatCount, formatDuration, type Paint, painterFor, plural } from "./text.js";

const FRAME_MS = 100;
const RATE_WINDOW_MS = 10_000;

/** A bar for each stage, with its counts, its rate and the time left, redrawn in place. */
export function showBars(source: ProgressSource): Progress {
  const { stderr } = process;
  const redraw = createLogUpdate(stderr, { showCursor: true });
  const paint = painterFor(stderr);
  const began = Date.now();
  const speeds = new Map<string, Speed>();
  let lastTrouble = "";

  const stopObserving = source.onChange((_, tasks) => {
    for (const task of tasks) {
      if (task.state === "failed" || task.state === "up_for_retry") lastTrouble = describeTask(task);
    }
  });

  const timer = setInterval(() => {
    const now = Date.now();
    const columns = stderr.columns || 80;
    const stages = mostActive([...source.stages()], Math.max(1, (stderr.rows || 24) - 4));
    const nameWidth = Math.min(Math.floor(columns / 3), Math.max(...stages.map(([id]) => id.length)));
    const barWidth = Math.max(5, Math.min(30, columns - nameWidth - 56));
    const lines = stages.map(([id, stage]) => {
      const speed = speeds.get(id) ?? new Speed();
      speeds.set(id, speed);
      const name = id.length > nameWidth ? `…${id.slice(1 - nameWidth)}` : id.padEnd(nameWidth);
      return `${name}  ${bar(stage, barWidth, paint)}  ${figures(stage, speed.perSecond(now, stage.ended), paint)}`;
    });
    const { runCount } = source;
    const runs = source.runs();
    const ended = runs.filter(({ endedAt }) => endedAt !== null).length;
    const title =
      runCount === 1 ? (runs[0]?.dagId ?? "") : `${formatCount(ended)} of ${plural(runCount, "run")}`;
    const trouble = lastTrouble ? [paint("dim", lastTrouble.slice(0, columns - 1))] : [];
    redraw([`${paint("bold", title)}  ${formatDuration(now - began)}`, ...lines, ...trouble].join("\n"));
  }, FRAME_MS);

  return {
    stop() {
      stopObserving();
      clearInterval(timer);
      redraw.clear();
    },
  };
}

/** When the screen is too short for all, shows the stages from the first that is not yet through. */
function mostActive(stages: [string, StageProgress][], room: number): [string, StageProgress][] {
  const running = stages.findIndex(([, stage]) => stage.running > 0);
  const first = running >= 0 ? running : stages.findIndex(([, stage]) => stage.ended < stage.total);
  const start = Math.max(0, Math.min(first - 1, stages.length - room));
  return stages.slice(start, start + room);
}

function bar({ total, ended, tally }: StageProgress, width: number, paint: Paint): string {
  const filled = Math.floor((ended / total) * width);
  const failed = Math.min(filled, Math.ceil(((tally.failed + tally.upstream_failed) / total) * width));
  return (
    paint("green", "█".repeat(filled - failed)) +
    paint("red", "▓".repeat(failed)) +
    paint("dim", "░".repeat(width - filled))
  );
}

function figures({ total, ended, running, tally }: StageProgress, perSecond: number, paint: Paint): string {
  const parts = [`${formatCount(ended)}/${formatCount(total)}`];
  if (tally.failed) parts.push(paint("red", `${formatCount(tally.failed)} failed`));
  if (tally.upstream_failed) parts.push(paint("yellow", `${formatCount(tally.upstream_failed)} blocked`));
  if (tally.skipped) parts.push(`${formatCount(tally.skipped)} skipped`);
  if (running) parts.push(paint("cyan", `${running} running`));
  if (total > 1 && ended < total && perSecond > 0) {
    const rate = perSecond < 10 ? perSecond.toFixed(1) : formatCount(Math.round(perSecond));
    parts.push(
      paint("dim", `${rate}/s`),
      paint("dim", `${formatDuration(((total - ended) / perSecond) * 1000)} left`),
    );
  }
  return parts.join("  ");
}

/** A stage's rate over the last few seconds, or over its last two results when they come more slowly. */
class Speed {
  private readonly samples: { time: number; ended: number }[] = [];

  perSecond(time: number, ended: number): number {
    if (ended === 0) this.samples.length = 0;
    if (this.samples.at(-1)?.ended !== ended) this.samples.push({ time, ended });
    while (this.samples.length > 2 && time - (this.samples[0]?.time ?? time) > RATE_WINDOW_MS)
      this.samples.shift();
    const [first = { time, ended }] = this.samples;
    return time > first.time ? ((ended - first.ended) / (time - first.time)) * 1000 : 0;
  }
}
