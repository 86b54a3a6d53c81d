"""A hierarchical fit's part of the methods paragraph."""

from collections.abc import Iterator
from typing import Any

from abcfit.messages import counted, listed
from abcfit.reports.methods import data_named, exclusions, failures, fixed_values, models_named

from ..methods import about_clipping, about_the_cohort

_ON_THE_LINK = {"log": "log({})", "logit": "logit({})", "identity": "{}"}


def hierarchical_methods(run: dict[str, Any]) -> Iterator[str]:
    group, settings = run["group"], run["settings"]
    parameters = group["parameters"]
    linked = {name: _ON_THE_LINK[one["link"]].format(name) for name, one in parameters.items()}
    yield f"We fitted {models_named(run)} hierarchically to {data_named(run, len(run['fits']))}."
    yield from exclusions(run["data"])
    if personal := [linked[name] for name in parameters if name not in settings["shared"]]:
        normal = "multivariate normal" if len(personal) > 1 else "normal"
        yield f"Participants' values of {_all(personal)} were drawn from a {normal} population."
    if settings["shared"]:
        yield f"All participants shared {_all(settings['shared'])}."
    yield from _effects(run, linked)
    yield from _priors(parameters, linked, settings["shared"])
    if fixed := fixed_values(settings):
        yield f"The fixed values and settings were {_all(fixed)}."
    yield run["method"]["description"]
    yield (
        "Estimates are posterior medians with central 95% intervals. A typical value is the "
        "population's median."
    )
    if settings["method"].get("check", True):
        yield "Each participant's fit was checked by simulating the task's statistics from it."
    yield from about_clipping(run)
    yield from about_the_cohort(run)
    if aside := group["set_aside"]:
        yield (
            f"We set aside {counted(len(aside), 'participant')} ({_all(aside)}) whom the fit "
            "found to be far from the rest."
        )
    yield from failures(run | {"failures": run["failures"].keys() - aside})


def _effects(run: dict[str, Any], linked: dict[str, str]) -> Iterator[str]:
    settings, parameters = run["settings"], run["group"]["parameters"]
    formulas = {name: f"factor({by})" for name, by in settings["varied"].items()}
    if not (formulas := formulas | settings["formulas"]):
        return
    stated = [f"{linked[name]} ~ {text}" for name, text in formulas.items()]
    yield f"In R's notation, the effects were {_all(stated)}."
    within = [
        column
        for name in formulas
        for column, about in parameters[name]["columns"].items()
        if not about["between"] and name not in settings["shared"]
    ]
    if within:
        yield (
            f"The effects of {_all(list(dict.fromkeys(within)))} were within participants, and "
            "were drawn from the population too."
        )


def _priors(parameters: dict[str, Any], linked: dict[str, str], shared: list[str]) -> Iterator[str]:
    means = [
        f"normal({round(one['prior_mean'], 9):z.3g}, {one['prior_sd']:.3g}) for {linked[name]}"
        for name, one in parameters.items()
    ]
    yield f"The priors of the population's means were, by mean and SD, {_all(means)}."
    if with_effects := [name for name, one in parameters.items() if one["terms"]]:
        yield (
            "The effects' columns were standardised and made uncorrelated, and each had a normal "
            "prior with mean 0 and half the SD of its parameter's."
        )
    if parameters.keys() - shared:
        varying = any(
            not column["between"]
            for name in set(with_effects) - set(shared)
            for column in parameters[name]["columns"].values()
        )
        slopes = " (a quarter, for effects)" if varying else ""
        yield (
            "Each SD between participants had a half-t prior with 4 degrees of freedom, whose "
            f"scale was half the prior SD of its parameter's mean{slopes}, and correlations had "
            "the prior that goes with it (Huang & Wand, 2013)."
        )
    limits = [
        f"{name} from {round(low, 9):.3g} to {high:.3g}"
        for name, one in parameters.items()
        for low, high in [one["limits"]]
        if None not in (low, high) and (round(low, 9), round(high, 9)) != (0, 1)
    ]
    if limits:
        yield f"Values were held within limits: {_all(limits)}."


def _all(names: list[str]) -> str:
    return listed(names, most=len(names))
