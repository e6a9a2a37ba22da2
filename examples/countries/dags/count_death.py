"""The task of both kinds of DAG. dagfleet provides Airflow's Variable, so Airflow need not be installed."""

from __future__ import annotations

import csv
import io
from pathlib import Path

from airflow.models import Variable
from who import storage
from who.columns import read_columns
from who.reports import Report, read_reports

DAGS = Path(__file__).parent
SOURCE_FILE = "WHO-COVID-19-global-data.csv"


def count_death(country: str) -> dict[str, object]:
    """Writes one country's deaths by date. `country` is a code or a name."""
    source = str(Variable.get("who_source", str(DAGS.parent / "data")))
    output = str(Variable.get("who_output", str(DAGS.parent / "output")))

    reports = read_reports(storage.read(source, SOURCE_FILE), SOURCE_FILE)
    code = code_of(country, reports)
    own = sorted((report for report in reports if report.code == code), key=lambda report: report.day)

    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["Date_reported", "Country_code", "New_deaths", "Cumulative_deaths"])
    writer.writerows((report.day, code, report.new_deaths, report.all_deaths) for report in own)
    name = f"count_death_{code}.csv"
    storage.write(output, name, text.getvalue().encode())
    return {"file": name, "rows": len(own), "deaths": own[-1].all_deaths}


def code_of(country: str, reports: list[Report]) -> str:
    """WHO's names are formal and change over the years, so those in countries.csv count too."""
    wanted = country.strip().casefold()
    known = {report.country.casefold(): report.code for report in reports if report.code}
    known.update({code.casefold(): code for code in set(known.values())})
    code = known.get(wanted) or known.get(everyday_names().get(wanted, ""))
    if code is None:
        raise LookupError(f'{SOURCE_FILE} has no rows for "{country}". Give a code, such as AU, or a name.')
    return code


def everyday_names() -> dict[str, str]:
    rows = read_columns((DAGS / "countries.csv").read_bytes(), "countries.csv", ["code", "name"])
    return {name.casefold(): code.casefold() for _, (code, name) in rows}
