/** Providers whose names have two parts, as in `common.sql`, by the first. */
const FAMILIES = /^(apache|atlassian|cncf|common|dbt|microsoft)$/;

/** The name on PyPI of the provider that holds an import path. */
export function providerOf(importPath: string): string | undefined {
  const [, first, second] = /^airflow\.providers\.(\w+)\.(\w+)/.exec(importPath) ?? [];
  if (first === undefined) return undefined;
  return `apache-airflow-providers-${FAMILIES.test(first) ? `${first}-${second}` : first}`.replaceAll(
    "_",
    "-",
  );
}
