import { test } from "vitest";
import { survivesKills } from "../support/crashes.js";

test("a run ends the same after 3 kills of the server", () => survivesKills(3, 1));
