const DAY_MS = 86_400_000;
const RADIANS = Math.PI / 180;

/** A task function gets its `args` as one object. What it returns is kept for the tasks after it. */
export function forecast({ latitude, from }: { latitude: number; from: string }): number[] {
  const week = Array.from({ length: 7 }, (_, day) => new Date(Date.parse(from) + day * DAY_MS));
  return week.map((date) => hoursOfDaylight(latitude, date));
}

/** The sunrise equation, which is near enough for an example. */
function hoursOfDaylight(latitude: number, date: Date): number {
  const dayOfYear = (date.getTime() - Date.UTC(date.getUTCFullYear(), 0, 0)) / DAY_MS;
  const declination = -23.44 * Math.cos((2 * Math.PI * (dayOfYear + 10)) / 365);
  const cosine = -Math.tan(latitude * RADIANS) * Math.tan(declination * RADIANS);
  // Beyond the polar circles the sun may not rise, or not set.
  return (24 / Math.PI) * Math.acos(Math.min(Math.max(cosine, -1), 1));
}
