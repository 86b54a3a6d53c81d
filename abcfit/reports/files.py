"""From an outline to a page and its figures."""

from collections.abc import Iterator
from typing import Any

from . import PAGE_FILE
from .canvas import draw_svg
from .methods import methods_paragraph
from .outline import Outline
from .page import render_template
from .references import references_in
from .repeating import repeat
from .wording import setting


def page_files(outline: Outline, result: Any) -> dict[str, bytes]:
    """By their paths inside a result folder."""
    run, methods = result.run, methods_paragraph(result)
    svgs = {name: draw_svg(plot.draw) for name, plot in outline.plots.items()}
    recorded = run["settings"] | {"simulations": run["n_simulations"], "data": run["data"]}
    page = render_template(
        "outline.html",
        outline=outline,
        run=run,
        svgs=svgs,
        methods=methods,
        references=references_in(methods),
        repeat=repeat(result),
        settings=dict(_entries(recorded)),
    )
    figures = {f"figures/{name}.svg": svg for name, svg in svgs.items()}
    # A data file's name need not be valid Unicode.
    return figures | {PAGE_FILE: page.encode(errors="replace")}


def _entries(record: dict[str, Any], within: str = "") -> Iterator[tuple[str, str]]:
    """A line for each setting that is not empty. The data and each model take several."""
    for key, value in record.items():
        if not within and key == "models" and isinstance(value, dict):
            for label, model in value.items():
                yield from _entries(model, f"{label}: ")
        elif not within and key == "data" and isinstance(value, dict):
            yield from _entries(value, "data: ")
        elif value not in (None, [], {}):
            yield within + key.replace("_", " "), setting(value)
