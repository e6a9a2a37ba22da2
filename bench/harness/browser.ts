/// <reference lib="dom" />
// Times the web UI in a real browser.
import { setTimeout as sleep } from "node:timers/promises";
import type { Browser, Page } from "playwright-core";
import { launchChromium } from "./chromium.js";

const SCROLL_STEP_PX = 120;
const LOOK_MS = 250;
const IDLE_CPU_SECONDS = 0.02;
const MOST_LOOKS = 20;

/** A new Chromium goes on loading its own toolbar for a while, which is no part of any page's time. */
async function untilStarted(browser: Browser): Promise<void> {
  const session = await browser.newBrowserCDPSession();
  for (let looks = 0, before = 0; looks < MOST_LOOKS; looks++) {
    const { processInfo } = await session.send("SystemInfo.getProcessInfo");
    const used = processInfo.reduce((sum, { cpuTime }) => sum + cpuTime, 0);
    if (used - before <= IDLE_CPU_SECONDS) return;
    before = used;
    await sleep(LOOK_MS);
  }
}

/** A page of a laptop's size, signed in by the link, with nothing in its cache. */
export async function withPage<Result>(
  signInLink: string,
  work: (page: Page) => Promise<Result>,
): Promise<Result> {
  const browser = await launchChromium();
  try {
    const page = await browser.newPage({
      viewport: { width: 1440, height: 900 },
      baseURL: new URL(signInLink).origin,
    });
    await page.request.get(signInLink, { maxRedirects: 0 });
    await untilStarted(browser);
    return await work(page);
  } finally {
    await browser.close();
  }
}

/** The seconds from asking for a page until the end of the first frame that shows `selector`. */
export async function drawSeconds(page: Page, address: string, selector: string): Promise<number> {
  await page.goto(address, { waitUntil: "commit" });
  const ms = await page.evaluate(async (wanted) => {
    while (!document.querySelector(wanted)) await new Promise(requestAnimationFrame);
    await new Promise(requestAnimationFrame);
    return performance.now();
  }, selector);
  return ms / 1000;
}

/** Scrolls an element down by a notch of the wheel each frame, and gives the longest gap between two frames. */
export function longestFrameMs(page: Page, scroller: string, seconds: number): Promise<number> {
  return page.locator(scroller).evaluate(
    async (element, { ms, step }) => {
      const room = element.scrollHeight - element.clientHeight;
      if (room < step) throw new Error("there is nothing to scroll");
      let longest = 0;
      let last = await new Promise<number>(requestAnimationFrame);
      for (const end = last + ms; last < end; ) {
        element.scrollTop = (element.scrollTop + step) % room;
        const now = await new Promise<number>(requestAnimationFrame);
        longest = Math.max(longest, now - last);
        last = now;
      }
      return longest;
    },
    { ms: seconds * 1000, step: SCROLL_STEP_PX },
  );
}
