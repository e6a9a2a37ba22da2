import { Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { useApiChange } from "../../api/queries";
import type { DagDetail, Param } from "../../api/types";
import { Button } from "../../components/button";
import { Dialog } from "../../components/dialog";
import { Field } from "../../components/field";
import { Notice } from "../../components/status";
import { sentence } from "../../lib/format";
import { paths } from "../../lib/paths";
import { choicesOf, defaultText, kindOf, readJson, readParam } from "./param-values";

function readOtherConf(text: string): { value?: object; error?: string } {
  if (text.trim() === "") return {};
  const { value, error } = readJson(text);
  return text.trim().startsWith("{")
    ? { value: value as object, error }
    : { error: 'Give a JSON object, as in {"name": "value"}.' };
}

export function TriggerDialog({ dag, onClose }: { dag: DagDetail; onClose(): void }): ReactNode {
  const [typed, setTyped] = useState<ReadonlyMap<string, string>>(new Map());
  const [logicalDate, setLogicalDate] = useState("");
  const [otherText, setOtherText] = useState("");
  const [isTried, setTried] = useState(false);
  const trigger = useApiChange("/dags/{dag_id}/runs");
  const fields = dag.params.map((param) => {
    const text = typed.get(param.name) ?? defaultText(param);
    return { param, text, ...readParam(param, text) };
  });
  const other = readOtherConf(otherText);
  const submit = (): void => {
    setTried(true);
    if (other.error || fields.some(({ error }) => error) || trigger.isPending) return;
    const given = fields
      .filter(({ value }) => value !== undefined)
      .map(({ param, value }) => [param.name, value]);
    const body = {
      conf: { ...other.value, ...Object.fromEntries(given) },
      // The control leaves out seconds that are zero.
      logical_date: logicalDate ? `${`${logicalDate}:00`.slice(0, 19)}Z` : undefined,
    };
    trigger.mutate(
      { params: { dag_id: dag.dag_id }, body },
      { onSuccess: ({ run_id }) => navigate(paths.run(run_id), { replace: true }) },
    );
  };
  return (
    <Dialog
      title={`Trigger ${dag.dag_id}`}
      description={
        dag.paused ? "It is paused, which stops only its schedule. This run will start." : "Start a run now."
      }
      onClose={onClose}
      onSubmit={submit}
      actions={
        <Button type="submit" variant="primary" icon={Play} busy={trigger.isPending}>
          Start the run
        </Button>
      }
    >
      {fields.map(({ param, text, error }) => (
        <ParamField
          key={param.name}
          param={param}
          text={text}
          error={isTried ? error : undefined}
          onChange={(text) => setTyped(new Map(typed).set(param.name, text))}
        />
      ))}
      <details
        className="more-options"
        open={fields.length === 0 || (isTried && Boolean(other.error)) || undefined}
      >
        <summary>Logical date and other conf</summary>
        <div className="stack">
          <Field label="Logical date" note="UTC" hint="Leave it empty for now.">
            {(control) => (
              <input
                {...control}
                type="datetime-local"
                step={1}
                value={logicalDate}
                onChange={(event) => setLogicalDate(event.target.value)}
              />
            )}
          </Field>
          <Field
            label="Other conf"
            note="JSON"
            hint="Keys that are not params."
            error={isTried ? other.error : undefined}
          >
            {(control) => (
              <textarea
                {...control}
                className="input mono"
                rows={3}
                placeholder="{}"
                spellCheck={false}
                value={otherText}
                onChange={(event) => setOtherText(event.target.value)}
              />
            )}
          </Field>
        </div>
      </details>
      {trigger.error && <Notice tone="bad">{sentence(trigger.error.message)}</Notice>}
    </Dialog>
  );
}

function noteOf(param: Param): string {
  const { type, format, minimum, maximum } = param.schema;
  const range = [minimum !== undefined && `from ${minimum}`, maximum !== undefined && `up to ${maximum}`]
    .filter(Boolean)
    .join(" ");
  const what = kindOf(param) === "json" ? "JSON" : (format ?? [type ?? []].flat().join(" or "));
  return [what, range, param.required && "required"].filter(Boolean).join(", ");
}

function ParamField(props: {
  param: Param;
  text: string;
  error?: string;
  onChange(text: string): void;
}): ReactNode {
  const { param, text, error, onChange } = props;
  const kind = kindOf(param);
  const usual = defaultText(param);
  const held = {
    value: text,
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value),
  };
  const { title, format } = param.schema;
  return (
    <Field
      label={typeof title === "string" ? title : param.name}
      note={noteOf(param)}
      hint={param.description}
      error={error}
    >
      {(control) =>
        kind === "choice" || kind === "boolean" ? (
          <select {...control} {...held}>
            {usual === "" && <option value="">{param.required ? "Choose…" : "Not set"}</option>}
            {choicesOf(param).map(({ text, label }) => (
              <option key={text} value={text}>
                {label}
              </option>
            ))}
          </select>
        ) : kind === "json" || format === "multiline" || usual.includes("\n") ? (
          <textarea
            {...control}
            {...held}
            className="input mono"
            rows={Math.min(8, Math.max(2, usual.split("\n").length))}
            spellCheck={false}
          />
        ) : (
          <input {...control} {...held} type={format === "date" ? "date" : "text"} autoComplete="off" />
        )
      }
    </Field>
  );
}
