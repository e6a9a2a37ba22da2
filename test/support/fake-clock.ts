export class FakeClock {
  alarms = new Set<{ time: number; ring: () => void }>();

  constructor(public time = Date.parse("2026-03-15T00:00:00Z")) {}

  now = () => this.time;

  setAlarm(time, ring) {
    const alarm = { time, ring };
    this.alarms.add(alarm);
    return () => void this.alarms.delete(alarm);
  }

  get nextAlarm() {
    return Math.min(...[...this.alarms].map(({ time }) => time));
  }

  moveTo(time) {
    this.time = time;
    for (const alarm of [...this.alarms]) if (alarm.time <= time && this.alarms.delete(alarm)) alarm.ring();
  }
}
