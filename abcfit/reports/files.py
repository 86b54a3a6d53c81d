"""From an outline to a page, its figures and its tables."""

from base64 import b64encode
from collections.abc import Iterator
from typing import Any

from abcfit.results import PAGE_FILE
from abcfit.results.tables import rows_to_csv

from .canvas import draw_svg
from .exports import to_latex, to_rows
from .methods import methods_paragraph
from .outline import TEMPLATES
from .references import references_in
from .repeating import repeat
from .result import ReportedResult


def report_files(result: ReportedResult) -> dict[str, bytes]:
    """By their paths inside a result folder."""
    run, outline, methods = result.run, result.outline(), methods_paragraph(result)
    svgs = {name: draw_svg(plot.draw) for name, plot in outline.plots.items()}
    recorded = run["settings"] | {"simulations": run["n_simulations"], "data": run["data"]}
    page = TEMPLATES.get_template("outline.html").render(
        outline=outline,
        run=run,
        svgs={name: b64encode(svg).decode() for name, svg in svgs.items()},
        methods=methods,
        references=references_in(methods),
        repeat=repeat(result),
        settings=dict(_entries(recorded)),
    )
    files = {f"figures/{name}.svg": svg for name, svg in svgs.items()}
    for stem, table in outline.tables.items():
        files[f"tables/{stem}.csv"] = rows_to_csv(to_rows(table))
        files[f"tables/{stem}.tex"] = to_latex(table).encode()
    # A data file's name need not be valid Unicode.
    return files | {PAGE_FILE: page.encode(errors="replace")}


def _entries(record: dict[str, Any], within: str = "") -> Iterator[tuple[str, str]]:
    """A line for each setting that is not empty. The data and each model take several."""
    for key, value in record.items():
        if not within and key == "models" and isinstance(value, dict):
            for label, model in value.items():
                yield from _entries(model, f"{label}: ")
        elif not within and key == "data" and isinstance(value, dict):
            yield from _entries(value, "data: ")
        elif value not in (None, [], {}):
            yield within + key.replace("_", " "), _on_one_line(value)


def _on_one_line(value: Any) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{name} = {_on_one_line(item)}" for name, item in value.items()) or "none"
    if isinstance(value, list):
        return ", ".join(map(_on_one_line, value)) or "none"
    return "none" if value is None else str(value)
