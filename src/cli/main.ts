#!/usr/bin/env node
import { CommanderError } from "commander";
import { EXIT } from "./exit.js";
import { createProgram } from "./program.js";

// A reader such as `head` may leave early, or a log's disk fill up, and the work must still go on in good order.
for (const stream of [process.stdout, process.stderr]) {
  stream.on("error", (error: NodeJS.ErrnoException) => {
    if (stream === process.stderr && (error.code === "ENOSPC" || error.code === "EDQUOT")) return;
    if (error.code !== "EPIPE" && error.code !== "EIO") throw error;
  });
}

try {
  await createProgram().parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? EXIT.fine : EXIT.couldNotStart;
  } else {
    const { reportFailure } = await import("./output/failure.js");
    reportFailure(error, process.argv.includes("--json"));
    process.exitCode = EXIT.couldNotStart;
  }
}
