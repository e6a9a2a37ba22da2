import type { Arg } from "../../model/arg.js";
import { readList, readScalar } from "../read/basic.js";
import { isFromCode } from "../read/final.js";
import type { Field, Pass } from "../scope.js";
import { describeNode, entryOf, type Scalar } from "../yaml/index.js";
import type { Link } from "./edges.js";
import type { Item, Layout } from "./layout.js";

const NAME = String.raw`([\p{L}\p{N}_][\p{L}\p{N}_.-]*(?:\[\])?)`;
const KEY = String.raw`(?:\[(?:'([^']*)'|"([^"]*)")\])?`;
const SPELLINGS = [
  ["plus", new RegExp(`^\\+${NAME}${KEY}$`, "u")],
  ["output", new RegExp(`^${NAME}\\.output${KEY}$`, "u")],
  ["xcom", new RegExp(`^X[cC]omArg\\(${NAME}\\)${KEY}$`, "u")],
] as const;

/** The one spelling that dag-factory reads as a reference in some position. */
export type ReadThere = "plus" | "output" | undefined;

/** Gathers what each task and group comes after: its `dependencies`, and the tasks whose results it reads. */
export class Links {
  readonly all: Link[] = [];

  constructor(
    private readonly layout: Layout,
    private readonly pass: Pass,
  ) {}

  addDependencies(to: Item, field: Field | undefined): void {
    for (const item of readList(field)) {
      const name = readScalar(item, "the names of tasks or groups");
      const from = name && this.layout.find(name.text);
      if (from) {
        this.all.push({ from, to, at: name });
        if (from.name !== name.text)
          this.pass.differs(name, `dag-factory knows "${name.text}" only as "${from.name}".`);
      } else if (name && !this.pass.isPartial) {
        const who = `${to.kind === "group" ? "Group" : "Task"} "${to.name}" of "${this.pass.name}"`;
        const message = `${who} depends on ${describeNode(name)}, which does not exist.${this.layout.suggest(name.text)}`;
        this.pass.error(
          name,
          message,
          name.text.includes(",") ? "Write several names as a list: [a, b]." : undefined,
        );
      }
    }
  }

  /** The reference that a whole value is, if it is one. It makes `to` come after what it names. */
  reference(to: Item, text: Scalar, readThere: ReadThere): Arg | undefined {
    if (!/^[+X]|\.output/.test(text.text) || isFromCode(text)) return undefined;
    for (const [spelling, pattern] of SPELLINGS) {
      const [, name, single, double] = pattern.exec(text.text) ?? [];
      if (name === undefined) continue;
      const from = this.layout.find(name);
      if (!from) return this.#unknown(name, spelling, text);
      this.all.push({ from, to, at: text });
      this.#noteDifference(from, to, text, readThere === (spelling === "plus" ? "plus" : "output"));
      return this.#argFor(from, single ?? double, text);
    }
    return undefined;
  }

  #unknown(name: string, spelling: string, text: Scalar): undefined {
    // `report.output` may well be a file's name, and `+4712345678` is a number.
    if (spelling === "output" || /^[\d.-]+$/.test(name) || this.pass.isPartial) return undefined;
    const hint = spelling === "plus" ? `For the text itself, write '\\${text.text}'.` : undefined;
    return this.pass.error(text, `${text.text} names no task.${this.layout.suggest(name)}`, hint);
  }

  #argFor(from: Item, key: string | undefined, text: Scalar): Arg | undefined {
    if (from.kind === "task") return { $: "output", task: from.id, ...(key !== undefined && { key }) };
    if (from.hasLanes && key === undefined) return { $: "lanes", group: from.id };
    const cause = from.hasLanes
      ? "gives a list of its lanes, which has no keys"
      : "has no for_each, and so no result";
    return this.pass.error(text, `The group "${from.name}" ${cause}.`, "Name one of its tasks.");
  }

  #noteDifference(from: Item, to: Item, text: Scalar, isReadThere: boolean): void {
    const isDecorator = ({ node }: Item): boolean => !entryOf(node, "operator");
    const dependencies = entryOf(to.node, "dependencies")?.value;
    const isListed =
      dependencies?.kind === "list" &&
      dependencies.items.some((one) => one.kind === "scalar" && one.text === from.name);
    if (!isReadThere || (text.text.startsWith("+") && /[.-]/.test(text.text.split("[")[0] ?? ""))) {
      this.pass.differs(text, `${text.text} is a reference here, but dag-factory passes it on as text.`);
    } else if (isDecorator(from) !== isDecorator(to)) {
      this.pass.differs(text, "dag-factory cannot pass a result between an operator and a decorator.");
    } else if (from.index > to.index && !isListed) {
      this.pass.differs(text, `dag-factory needs "${from.name}" earlier in the file, or in "dependencies".`);
    }
  }
}
