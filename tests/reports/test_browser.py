"""Reports as Chromium lays them out, from a local file and with no network."""

import html
import json
import re
import shutil
import subprocess
from dataclasses import replace
from unittest.mock import patch

import pytest

import abcfit
from abcfit.fitting.report import page as fit_page

from ..results.test_saved_examples import CURRENT
from ..support.comparisons import example_comparison
from ..support.fits import example_fit
from ..support.forecasters import DELTA, LOG_ODDS, cohort

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="install chromium to lay the reports out")

DESKTOP, PHONE = 1100, 380
ODD = "<script>document.title='ran'</script>" + "a_long_name_" * 5
FLAGS = [
    *("--headless", "--no-sandbox", "--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
    "--host-resolver-rules=MAP * ~NOTFOUND",
]
# One browser measures every page, each in a frame of its own.
MEASURE = """
<script>
function measure(frame) {
  const page = frame.contentDocument, root = page.documentElement;
  const all = selector => [...page.querySelectorAll(selector)];
  const top = element => element.getBoundingClientRect().top;
  const folded = {
    headings: Object.fromEntries(all("h2").map(h => [h.firstChild.data.trim(), top(h)])),
    height: root.scrollHeight,
  };
  all("details").forEach(one => one.open = true);
  return {
    ...folded,
    overflow: root.scrollWidth - root.clientWidth,
    scrolling_tables: all(".scroll").filter(box => box.scrollWidth > box.clientWidth).length,
    images: all("img").map(image => image.naturalWidth > 0),
    outside: all("script, link, [href], [src]:not([src^='data:'])").length,
  };
}
onload = () => {
  const frames = [...document.querySelectorAll("iframe")];
  const found = Object.fromEntries(frames.map(frame => [frame.id, measure(frame)]));
  document.body.innerHTML = "<output></output>";
  document.querySelector("output").textContent = JSON.stringify(found);
};
</script>
"""


def by_likelihood():
    data = cohort(LOG_ODDS, [{"sigma": 0.5}] * 2)
    return abcfit.compare(data, [DELTA, LOG_ODDS], rng=1, workers=1, progress=False)


def odd_fit():
    fit = example_fit([ODD], ["rate", f"rate[{ODD}]"], warnings=[ODD], failures={ODD + "2": ODD})
    return replace(fit, run=fit.run | {"data": fit.run["data"] | {"sources": [ODD]}})


RESULTS = {
    "fit of 1": example_fit,
    "fit of 100": lambda: example_fit([f"p{number}" for number in range(100)], n_draws=20),
    "fit of 11 parameters": lambda: example_fit(
        ["a", "b", "c", "d"], [f"nondecision[{level}]" for level in range(11)], n_draws=20
    ),
    "abc of 1": lambda: example_comparison([[0, -2, "-9"]], missing=[(0, 1)]),
    "abc of 100": lambda: example_comparison([[0, -2, "-9"], [-4, 0, -1]] * 50),
    "likelihood": by_likelihood,
    "hierarchical": lambda: abcfit.load(CURRENT / "hierarchical"),
    "odd fit": odd_fit,
    "odd comparison": lambda: example_comparison([[0, -2]] * 7, labels=[ODD, ODD + "2"]),
}
CONTROL = f'<h2>Broken</h2><div style="width: {2 * DESKTOP}px"><img src="absent.svg"></div>'


@pytest.fixture(scope="module")
def layouts(tmp_path_factory):
    with patch.object(fit_page, "MOST_DRAWN", 1):  # the others would be laid out alike
        pages = {
            name: make().render_report()["report.html"].decode() for name, make in RESULTS.items()
        }
    frames = [
        f'<iframe id="{name} {width}" width="{width}" height="800" srcdoc="{html.escape(page)}">'
        "</iframe>"
        for name, page in (pages | {"control": CONTROL}).items()
        for width in (DESKTOP, PHONE)
    ]
    folder = tmp_path_factory.mktemp("browser")
    harness = folder / "frames.html"
    harness.write_text(f'<meta charset="utf-8">{MEASURE}{"".join(frames)}', encoding="utf-8")
    command = [
        CHROMIUM,
        *FLAGS,
        f"--user-data-dir={folder}/profile",
        "--dump-dom",
        harness.as_uri(),
    ]
    done = subprocess.run(command, capture_output=True, text=True, check=True, timeout=600)
    return json.loads(html.unescape(re.search("<output>({.*})</output>", done.stdout)[1]))


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
@pytest.mark.parametrize("name", RESULTS)
def test_a_page_fits_its_window_and_holds_all_it_needs(layouts, name, width):
    layout = layouts[f"{name} {width}"]
    assert layout["overflow"] == 0
    assert layout["images"] and all(layout["images"])
    assert layout["outside"] == 0
    headings = layout["headings"]
    first, *_, methods, last = sorted(headings, key=headings.get)
    opening = "Answer" if name == "hierarchical" else "Verdict"
    assert (first, methods, last) == (opening, "Methods", "Repeating this run")
    assert headings[opening] < 400


@pytest.mark.parametrize("name", [name for name in RESULTS if "odd" not in name])
def test_on_a_desktop_tables_fit_and_a_page_is_a_few_screens_long(layouts, name):
    layout = layouts[f"{name} {DESKTOP}"]
    assert layout["scrolling_tables"] == 0
    assert layout["height"] < (8 if name == "hierarchical" else 6) * 800


def test_a_broken_page_is_noticed(layouts):
    layout = layouts[f"control {DESKTOP}"]
    assert layout["overflow"] > 0 and layout["images"] == [False] and layout["outside"] == 1
