import { count, type Measurement, type Target } from "./scenario.js";

/** dagfleet is at least this many times better than the peer. */
export function leadOver(peer: Measurement, times = 1): Target {
  const target = times === 1 ? "ahead" : `${count(times)}×`;
  return { on: peer, judge: ({ lead }) => (lead === undefined ? undefined : { target, met: lead >= times }) };
}

export function under(on: Measurement, most: number): Target {
  return { on, judge: ({ median }) => ({ target: `under ${count(most)}`, met: median < most }) };
}

export function memoryUnder(on: Measurement, mb: number): Target {
  const target = `under ${count(mb)} MB`;
  return { on, judge: ({ mainMb }) => (mainMb === undefined ? undefined : { target, met: mainMb < mb }) };
}

/** A cost that grows at most this many times from the smaller work to the larger. */
export function growthWithin(smaller: Measurement, larger: Measurement, times: number): Target {
  return {
    on: larger,
    judge({ median }, summaryOf) {
      const base = summaryOf(smaller);
      if (!base) return undefined;
      const growth = median / base.median;
      return { target: `${growth.toFixed(2)}× the smaller, at most ${times}×`, met: growth <= times };
    },
  };
}

/** A rate that grows at least this many times from the smaller crew to the larger. */
export function speedUp(smaller: Measurement, larger: Measurement, times: number): Target {
  return {
    on: larger,
    judge({ median }, summaryOf) {
      const base = summaryOf(smaller);
      if (!base) return undefined;
      const gain = median / base.median;
      return { target: `${gain.toFixed(2)}× the smaller, at least ${times}×`, met: gain >= times };
    },
  };
}
