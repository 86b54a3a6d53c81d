"""What the simulated studies show, in plain words."""

from typing import Any

import pandas as pd

from abcfit.messages import counted, listed, option
from abcfit.reports.wording import percent

from ...result import FEWEST_DATASETS
from ..result import ENOUGH_POWER, PlanningResult, effect_named

_MOST_EFFECTS, _MANY = 6, 0.05
_AIM = f"{ENOUGH_POWER:.0%} power"


def headline(result: PlanningResult) -> str:
    studies = f"{len(result.datasets):,} simulated studies"
    return f"Planning a study with {result.run['settings']['model']}: {studies}"


def lead(result: PlanningResult) -> str:
    first = _about_effect(result.effects[0]) if result.effects else _about_coverage(result)
    if not _too_few(result):
        return first
    return (
        f"Fewer than {FEWEST_DATASETS} studies of each size were fitted, which are too few to "
        f"tell. Ask for 100 or more with {option('datasets')}. {first}"
    )


def points(result: PlanningResult) -> list[str]:
    found = [_about_effect(rows) for rows in result.effects[1:_MOST_EFFECTS]]
    if result.effects:
        found.append(_about_coverage(result))
    rest = result.recovery.drop(index=_main(result).index).query("overconfident")
    if len(rest):
        names = listed(rest["parameter"].unique())
        found.append(f"Among the nuisance parameters, intervals too seldom held {names}.")
    return [*found, *_losses(result), _about_assumptions(result)]


def tone(result: PlanningResult) -> str:
    faults = _overconfident(result)
    if faults["power"].notna().any():
        return "poor"
    real = [rows for rows in result.effects if rows["truth"].any()]
    is_weak = bool(real) and not (real[0]["power_lower"] >= ENOUGH_POWER).any()
    failing = (result.datasets["failure"] != "").mean() > _MANY
    return "caution" if _too_few(result) or len(faults) or is_weak or failing else "good"


def size_of(row: Any) -> str:
    return f"{row.people:,} people and {row.trials:,} trials"


def limits(row: Any) -> str:
    return f"{percent(row.power_lower)} to {percent(row.power_upper)}"


def _too_few(result: PlanningResult) -> bool:
    return result.recovery["datasets"].max() < FEWEST_DATASETS


def _about_effect(rows: pd.DataFrame) -> str:
    """Of the study with the fewest people that has enough power, or else of the largest."""
    enough = rows[rows["power_lower"] >= ENOUGH_POWER]
    row = enough.iloc[0] if len(enough) and rows["truth"].any() else rows.iloc[-1]
    share = f"{percent(row.power)} of the studies with {size_of(row)} (95% interval {limits(row)})"
    if not rows["truth"].any():
        return f"With no true {effect_named(row)}, {share} gave a false alarm. Up to 5% should."
    found = f"A {effect_named(row, row.truth)} was detected in {share}."
    smaller = rows[rows["people"] < row.people] if len(enough) else rows
    unclear = listed(map(size_of, smaller[smaller["power_upper"] >= ENOUGH_POWER].itertuples()), 3)
    more = f"More simulated studies would tell whether {unclear} reach" if unclear else ""
    if len(enough):
        verdict = f"Of the sizes tried, that is the smallest that clearly has {_AIM}."
        verdict = verdict if len(rows) > 1 else f"That is clearly over {_AIM}."
        return f"{found} {verdict}" + (f" {more} it too." if more else "")
    if more:
        return f"{found} {more} {_AIM}."
    return f"{found} No size that was tried has {_AIM}."


def _main(result: PlanningResult) -> pd.DataFrame:
    rows = result.recovery
    return rows[~rows["nuisance"] | rows["power"].notna() | rows["nuisance"].all()]


def _overconfident(result: PlanningResult) -> pd.DataFrame:
    return _main(result).query("overconfident").sort_values("coverage", kind="stable")


def _about_coverage(result: PlanningResult) -> str:
    if len(faults := _overconfident(result)):
        worst = faults.drop_duplicates(["parameter", "quantity", "term"])
        names = [
            f"{' '.join(filter(None, [row.parameter, row.quantity, row.term]))} "
            f"({percent(row.coverage)} with {size_of(row)})"
            for row in worst.itertuples()
        ]
        remedy = " Do not rely on its power." if faults["power"].notna().any() else ""
        return f"Coverage is off: 95% intervals too seldom held {listed(names, 4)}.{remedy}"
    rows = _main(result).query("quantity != 'correlation'")
    return (
        f"The 95% intervals of the main group estimates held {percent(rows['coverage'].mean())} of "
        "the true values" + ("." if _too_few(result) else ", and none clearly held too few.")
    )


def _losses(result: PlanningResult) -> list[str]:
    studies, found = result.datasets, []
    failed = studies["failure"] != ""
    if failed.any():
        found.append(
            f"{failed.sum():,} of {len(studies):,} studies could not be fitted, and count as "
            f"detecting nothing. The first: {studies['failure'][failed].iloc[0]}"
        )
    people = studies["people"][~failed].sum()
    if lost := people - studies["fitted"].sum():
        found.append(
            f"The fits left out {lost:,} of {counted(people, 'simulated participant')}, whose data "
            "they refused or found unlike the rest."
        )
    return found


def _about_assumptions(result: PlanningResult) -> str:
    sources = set(result.population["source"])
    found = "All this holds only if the model and the assumed population are true."
    if "pilot" in sources:
        found += f" A pilot's effects are uncertain, so try a smaller {option('effect')} too."
    if "default" in sources:
        found += (
            " Some assumed values are defaults, and power depends much on the SDs. Give your own "
            f"with {option('sd')} and {option('typical')}"
        )
        found += "." if "pilot" in sources else f", or a pilot study's with {option('truths')}."
    return found
