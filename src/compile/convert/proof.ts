import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { Compiler } from "../compiler.js";
import type { FileResult } from "../file-result.js";
import type { Project } from "../project.js";
import { versionOf } from "../version.js";

/** A scratch copy of a project's config, in which an edit is compiled before anyone is shown it. */
export class Proof {
  readonly #root = mkdtempSync(join(tmpdir(), "dagfleet-convert-"));
  readonly #project: Project;
  readonly #meanings = new Map<string, string | undefined>();
  readonly #copied = new Set<string>();

  constructor(project: Project) {
    this.#project = {
      ...project,
      folder: this.#copyOf(project.folder),
      defaultsFolder: this.#copyOf(project.defaultsFolder),
    };
  }

  /** Whether the files that read `file` give the same DAGs when it holds `text`. */
  holds(file: string, text: string, readers: readonly FileResult[]): boolean {
    for (const reader of readers.filter((one) => !this.#meanings.has(one.file))) {
      for (const needed of [reader.file, ...reader.reads]) this.#copy(needed);
      this.#meanings.set(reader.file, this.#meaningOf(reader.file, new Compiler(this.#project)));
    }
    const original = readFileSync(this.#copyOf(file));
    writeFileSync(this.#copyOf(file), text);
    const compiler = new Compiler(this.#project);
    const isSame = readers.every((reader) => {
      const meaning = this.#meanings.get(reader.file);
      return meaning !== undefined && meaning === this.#meaningOf(reader.file, compiler);
    });
    writeFileSync(this.#copyOf(file), original);
    return isSame;
  }

  /** Later edits are tried together with this one. */
  keep(file: string, text: string): void {
    writeFileSync(this.#copyOf(file), text);
  }

  close(): void {
    rmSync(this.#root, { recursive: true, force: true });
  }

  /** Airflow 2's names are left out: whether a DAG can do without them has been judged already. */
  #meaningOf(file: string, compiler: Compiler): string | undefined {
    const { dags, diagnostics } = compiler.compileFile(this.#copyOf(file));
    if (diagnostics.some(({ severity }) => severity === "error")) return undefined;
    return dags
      .map(({ dag }) => versionOf({ ...dag, templates: { ...dag.templates, airflow2Names: false } }))
      .join();
  }

  #copy(file: string): void {
    if (this.#copied.has(file) || !existsSync(file)) return;
    this.#copied.add(file);
    mkdirSync(dirname(this.#copyOf(file)), { recursive: true });
    writeFileSync(this.#copyOf(file), readFileSync(file));
  }

  /** The whole path is kept, so that a relative path between two files still holds. */
  #copyOf(file: string): string {
    return join(this.#root, file);
  }
}
