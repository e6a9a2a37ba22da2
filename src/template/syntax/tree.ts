export type Literal = null | boolean | bigint | number | string;
export type BinaryOperator = "+" | "-" | "*" | "/" | "//" | "%" | "**";
export type Comparison = "==" | "!=" | "<" | "<=" | ">" | ">=" | "in" | "not in";

/** `at` is an offset into the source. */
export type Expression = { readonly at: number } & (
  | { readonly kind: "literal"; readonly value: Literal }
  | { readonly kind: "name"; readonly name: string }
  | { readonly kind: "attribute"; readonly of: Expression; readonly name: string }
  | { readonly kind: "item"; readonly of: Expression; readonly key: Expression }
  | { readonly kind: "slice"; readonly of: Expression; readonly bounds: readonly (Expression | undefined)[] }
  | { readonly kind: "call"; readonly of: Expression; readonly args: readonly Argument[] }
  | ({ readonly kind: "filter" | "test"; readonly of: Expression } & Application)
  | { readonly kind: "not" | "negative" | "positive"; readonly of: Expression }
  | {
      readonly kind: "binary";
      readonly operator: BinaryOperator | "and" | "or";
      readonly left: Expression;
      readonly right: Expression;
    }
  /** There is one more operand than operators. */
  | {
      readonly kind: "compare";
      readonly operators: readonly Comparison[];
      readonly items: readonly Expression[];
    }
  | {
      readonly kind: "choice";
      readonly test: Expression;
      readonly yes: Expression;
      readonly no: Expression | undefined;
    }
  /** A dict's items are keys and values by turns. */
  | { readonly kind: "concat" | "list" | "tuple" | "dict"; readonly items: readonly Expression[] }
);

export type ExpressionOf<Kind> = Expression & { readonly kind: Kind };

/** A filter or a test, with its arguments. */
export interface Application {
  readonly at: number;
  readonly name: string;
  readonly args: readonly Argument[];
}

export interface Argument {
  /** A keyword, or `*` or `**` to spread the value. */
  readonly name?: string;
  readonly value: Expression;
}

/** What `for`, `set` and `with` assign to: a name, a namespace's attribute, or several to unpack into. */
export type Target = string | { readonly namespace: string; readonly name: string } | readonly Target[];

export type Body = readonly Statement[];

export type Statement = { readonly at: number } & (
  | { readonly kind: "text"; readonly text: string }
  /** `print` is `{{ }}`, and `row` is `${{ }}`. */
  | { readonly kind: "print" | "row" | "do"; readonly value: Expression }
  | {
      readonly kind: "if";
      readonly branches: readonly { readonly test: Expression; readonly body: Body }[];
      readonly otherwise: Body;
    }
  | {
      readonly kind: "for";
      readonly target: Target;
      readonly value: Expression;
      readonly test: Expression | undefined;
      readonly body: Body;
      readonly otherwise: Body;
    }
  | { readonly kind: "set"; readonly target: Target; readonly value: Expression }
  /** A `set` block, or with no target a `filter` block. */
  | {
      readonly kind: "capture";
      readonly target: Target | undefined;
      readonly filters: readonly Application[];
      readonly body: Body;
    }
  | {
      readonly kind: "with";
      readonly bindings: readonly (readonly [Target, Expression])[];
      readonly body: Body;
    }
  | {
      readonly kind: "macro";
      readonly name: string;
      readonly parameters: readonly (readonly [name: string, fallback: Expression | undefined])[];
      readonly body: Body;
    }
  | { readonly kind: "include"; readonly value: Expression; readonly mayBeMissing: boolean }
  /** `as` names the whole file, or lists what is taken from it. */
  | {
      readonly kind: "import";
      readonly value: Expression;
      readonly as: string | readonly (readonly [name: string, alias: string])[];
    }
);

export type StatementOf<Kind> = Statement & { readonly kind: Kind };

export function operandsOf(node: Expression): readonly (Expression | undefined)[] {
  switch (node.kind) {
    case "literal":
    case "name":
      return [];
    case "item":
      return [node.of, node.key];
    case "slice":
      return [node.of, ...node.bounds];
    case "call":
    case "filter":
    case "test":
      return [node.of, ...node.args.map((arg) => arg.value)];
    case "binary":
      return [node.left, node.right];
    case "choice":
      return [node.yes, node.test, node.no];
    default:
      return "items" in node ? node.items : [node.of];
  }
}

export function bodiesOf(statement: Statement): readonly Body[] {
  if (statement.kind === "if") return [...statement.branches.map(({ body }) => body), statement.otherwise];
  if (statement.kind === "for") return [statement.body, statement.otherwise];
  return "body" in statement ? [statement.body] : [];
}
