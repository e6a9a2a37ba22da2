import {
  type AliasEvent,
  EVENT_ID,
  type Event,
  getScalarValue,
  type MappingEvent,
  SCALAR_STYLE,
  type ScalarEvent,
  type SequenceEvent,
} from "js-yaml";
import { type Limits, pastLimit } from "../../model/limits.js";
import { didYouMean } from "../../model/suggest.js";
import type { Details, Diagnostics } from "../diagnostics.js";
import { type Entry, isNull, type Node, type Place, positionOf, type Scalar, type Source } from "./node.js";
import { UNQUOTED_TEMPLATE } from "./slips.js";

/** The whole file is given up. */
export class Refusal extends Error {
  constructor(
    readonly offset: number,
    message: string,
    readonly hint?: string,
  ) {
    super(message);
  }
}

/** What an alias brings with it, so that limits are checked without expanding it. */
interface Anchor {
  readonly node: Node;
  readonly size: number;
  readonly height: number;
}

// Long text counts as many nodes, or aliases of it could still stand for terabytes.
const CHARACTERS_A_NODE = 64;
const TYPED_BY_TEXT = /^!!(int|float|bool|null|timestamp)$/;

/** Turns the parser's events into nodes. An alias shares its anchor's node. */
export class TreeBuilder {
  private next = 0;
  private offset = 0;
  private size = 0;
  private deepest = 0;
  private faults = 0;
  private readonly anchors = new Map<string, Anchor>();

  constructor(
    private readonly events: readonly Event[],
    private readonly text: string,
    private readonly source: Source,
    private readonly diagnostics: Diagnostics,
    private readonly limits: Limits,
  ) {}

  /** The documents that hold anything. */
  documents(): Node[] {
    const roots: Node[] = [];
    for (; this.next < this.events.length; this.next++) {
      this.next++;
      if (!this.atEnd()) roots.push(this.node(0));
    }
    return roots.filter((root) => root.faulty || !isNull(root));
  }

  private atEnd(): boolean {
    return this.events[this.next]?.type === EVENT_ID.POP;
  }

  private node(depth: number): Node {
    const event = this.events[this.next++] as ScalarEvent | SequenceEvent | MappingEvent | AliasEvent;
    if (event.type === EVENT_ID.ALIAS) return this.alias(event, depth);
    if (event.anchorStart === -1) return this.content(event, depth);
    const { size, deepest } = this;
    this.deepest = depth;
    const node = this.content(event, depth);
    const name = this.text.slice(event.anchorStart, event.anchorEnd);
    this.anchors.set(name, { node, size: this.size - size, height: this.deepest - depth });
    this.deepest = Math.max(this.deepest, deepest);
    return node;
  }

  private content(event: ScalarEvent | SequenceEvent | MappingEvent, depth: number): Node {
    const { faults } = this;
    let node: Node;
    if (event.type === EVENT_ID.SCALAR) {
      node = this.scalar(event);
      this.count(1 + Math.floor(node.text.length / CHARACTERS_A_NODE), depth);
    } else {
      const { source } = this;
      const offset = event.start;
      this.offset = offset;
      this.count(1, depth);
      node =
        event.type === EVENT_ID.SEQUENCE
          ? { kind: "list", source, offset, items: this.items(depth + 1) }
          : { kind: "mapping", source, offset, entries: this.entries(depth + 1) };
      this.next++;
    }
    if (event.tagStart !== -1) node = withTag(node, this.text.slice(event.tagStart, event.tagEnd));
    return this.faults === faults ? node : { ...node, faulty: true };
  }

  private scalar(event: ScalarEvent): Scalar {
    const plain = event.style === SCALAR_STYLE.PLAIN;
    const isQuoted = event.style === SCALAR_STYLE.SINGLE_QUOTED || event.style === SCALAR_STYLE.DOUBLE_QUOTED;
    // An empty value has no place of its own, and takes that of its key.
    if (event.valueStart !== -1) this.offset = event.valueStart - (isQuoted ? 1 : 0);
    const text = getScalarValue(this.text, event);
    return { kind: "scalar", source: this.source, offset: this.offset, text, plain };
  }

  private alias(event: AliasEvent, depth: number): Node {
    this.offset = event.anchorStart - 1;
    const name = this.text.slice(event.anchorStart, event.anchorEnd);
    const anchor = this.anchors.get(name);
    if (anchor) {
      this.count(anchor.size, depth + anchor.height);
      if (anchor.node.faulty) this.faults++;
      return anchor.node;
    }
    const place = { source: this.source, offset: this.offset };
    const suggestion = this.anchors.size < 1000 ? didYouMean(name, this.anchors.keys()) : "";
    this.fault(place, `No anchor &${name} ends before this alias.${suggestion}`, {
      hint: "Text that starts with * must be in quotes.",
    });
    return { kind: "scalar", ...place, text: `*${name}`, plain: false, faulty: true };
  }

  private items(depth: number): Node[] {
    const items: Node[] = [];
    while (!this.atEnd()) items.push(this.node(depth));
    return items;
  }

  private entries(depth: number): Entry[] {
    const entries: Entry[] = [];
    let merged: Map<string, Entry> | undefined;
    // Most mappings are so small that searching them beats an index.
    let index: Map<string, number> | undefined;
    while (!this.atEnd()) {
      const key = this.node(depth);
      const value = this.node(depth);
      if (key.kind !== "scalar") {
        const isTemplate = this.text.startsWith("{{", key.offset - 1);
        this.fault(key, isTemplate ? UNQUOTED_TEMPLATE : `A key must be text, not a ${key.kind}.`);
      } else if (key.plain && key.text === "<<") {
        merged = this.merge(merged ?? new Map(), value);
      } else {
        if (entries.length === 16) index ??= new Map(entries.map((entry, at) => [entry.key.text, at]));
        const earlier = index ? (index.get(key.text) ?? -1) : indexOfKey(entries, key.text);
        if (earlier === -1) {
          index?.set(key.text, entries.length);
          entries.push({ key, value });
        } else entries[earlier] = this.duplicate(entries[earlier] as Entry, key);
      }
    }
    if (!merged) return entries;
    for (const entry of entries) merged.set(entry.key.text, entry);
    return [...merged.values()];
  }

  private merge(merged: Map<string, Entry>, value: Node): Map<string, Entry> {
    for (const part of value.kind === "list" ? value.items.toReversed() : [value]) {
      if (part.kind === "mapping") for (const entry of part.entries) merged.set(entry.key.text, entry);
      else if (!part.faulty) this.fault(part, "<< merges a mapping, or a list of mappings.");
    }
    return merged;
  }

  private duplicate(first: Entry, key: Scalar): Entry {
    const [one, other] = [positionOf(first.key).line, positionOf(key).line];
    const where = one === other ? `on line ${one}` : `on lines ${one} and ${other}`;
    this.fault(key, `${JSON.stringify(key.text)} is written twice, ${where}.`, {
      related: [{ at: first.key, message: "It is first written here." }],
    });
    return { key: { ...first.key, faulty: true }, value: first.value };
  }

  private fault(at: Place, message: string, details?: Details): void {
    this.faults++;
    this.diagnostics.error(at, message, details);
  }

  private count(nodes: number, depth: number): void {
    this.size += nodes;
    if (depth > this.deepest) this.deepest = depth;
    if (this.size > this.limits.config_nodes) throw tooManyNodes(this.offset, this.limits);
    if (depth > this.limits.config_depth) throw tooDeep(this.offset, this.limits);
  }
}

export function tooManyNodes(offset: number, limits: Limits): Refusal {
  const finding = "With its aliases expanded, the config has too many nodes";
  return new Refusal(offset, `${pastLimit(finding, "config_nodes", limits)}.`);
}

export function tooDeep(offset: number, limits: Limits): Refusal {
  return new Refusal(offset, `${pastLimit("The config is nested too deeply", "config_depth", limits)}.`);
}

function indexOfKey(entries: readonly Entry[], text: string): number {
  for (let at = 0; at < entries.length; at++) if (entries[at]?.key.text === text) return at;
  return -1;
}

function withTag(node: Node, tag: string): Node {
  if (node.kind !== "scalar") return /^!(!seq|!map)?$/.test(tag) ? node : { ...node, tag };
  if (tag === "!!str" || tag === "!") return { ...node, plain: false };
  return { ...node, tag, plain: TYPED_BY_TEXT.test(tag) };
}
