import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** What the function `pwn` prints, wherever its output is going. Hostile values try to call it. */
export const ALARM = "!ALARM!";

const DRIVER = `
p() { printf '<%s>' "$@"; }
pwn() { printf '!%s!' ALARM >&9; }
export -f p pwn
exec 9>&1
while IFS= read -r -d '' script; do
  (eval "$script"; wait) </dev/null 2>/dev/null
  printf '\\0'
done
`;

/**
 * What each script prints under real bash. They run in an empty folder that holds only bash, sh and cat,
 * with `p` to show each of its arguments as <argument>.
 */
export function runInBash(scripts) {
  const folder = mkdtempSync(join(tmpdir(), "dagfleet-shell-"));
  const find = (name) => execFileSync("bash", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim();
  try {
    const bash = find("bash");
    // Not links, which a script could write through.
    for (const [name, target] of Object.entries({ bash, sh: bash, cat: find("cat") }))
      writeFileSync(join(folder, name), `#!${bash}\nexec ${target} "$@"\n`, { mode: 0o755 });
    writeFileSync(join(folder, "some-file"), "");
    const printed = execFileSync(bash, ["-c", DRIVER], {
      cwd: folder,
      env: { PATH: folder, HOME: folder, LC_ALL: "C.UTF-8", SET: "set" },
      input: scripts.map((script) => `${script}\0`).join(""),
      encoding: "utf8",
      maxBuffer: 1 << 28,
      stdio: "pipe",
    });
    return printed.split("\0").slice(0, -1);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
