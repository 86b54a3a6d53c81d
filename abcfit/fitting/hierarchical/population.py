"""The population's part of a result: its tables, and the verdict on it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from abcfit.core.findings import CAUTION, GOOD, POOR, Finding, severity_of, worst_first
from abcfit.inference.group.hierarchy import Block
from abcfit.inference.group.population import GroupPosterior
from abcfit.messages import listed

from .people import at_a_limit
from .quantities import Quantity, on_the_link, quantities

_SMALLEST_CONTRACTION = 0.3


def group_quantities(posterior: GroupPosterior) -> list[Quantity]:
    """Their draws run through each chain in turn."""
    draws = posterior.draws.thinned(1, posterior.draws.effects[..., 0].size)
    return quantities(posterior.hierarchy, draws.effects[0], draws.covariance[0])


def group_tables(posterior: GroupPosterior, found: Sequence[Quantity]) -> dict[str, pd.DataFrame]:
    chains, count = posterior.draws.effects.shape[:2]
    values = np.column_stack([one.draws for one in found])
    estimate, lower, upper = np.quantile(values, [0.5, 0.025, 0.975], axis=0)
    group = pd.DataFrame(
        {
            "model": posterior.hierarchy.problems[0].model.name,
            **{
                key: [getattr(one, key) for one in found]
                for key in ("parameter", "quantity", "term")
            },
            **{"estimate": estimate, "lower": lower, "upper": upper},
            "p_positive": np.mean(values > 0, axis=0),
        }
    )
    names = [
        f"{one.quantity} {one.parameter}" + (f": {one.term}" if one.term else "") for one in found
    ]
    draws = pd.DataFrame(values, columns=names)
    draws.insert(0, "chain", np.repeat(np.arange(chains), count))
    return {"group": group, "group_draws": draws}


def group_record(
    posterior: GroupPosterior,
    found: Sequence[Quantity],
    cohort: dict[str, Any],
    fits: Sequence[dict[str, Any]],
) -> dict[str, Any]:
    """The verdict on the group, and how its parameters were modelled."""
    findings, hierarchy = list(posterior.findings), posterior.hierarchy
    if 2 * (poor := sum(fit["trust"] == str(POOR) for fit in fits)) > len(fits):
        template = (
            "The model fits {count} of the {total} participants poorly, so its parameters may not "
            "mean what their names say."
        )
        numbers = {"count": poor, "total": len(fits)}
        findings.append(Finding("mostly_poor", POOR, template, numbers=numbers))
    if posterior.set_aside:
        template = "These participants are unlike the rest, and were left out: {subject}."
        findings.append(Finding("set_aside", CAUTION, template, listed(posterior.set_aside)))
    if cohort["shared_misses"]:
        findings.append(Finding("shared_miss", CAUTION, "{subject}", cohort["reasons"][0]))
    for block in hierarchy.blocks:
        latent = np.vstack(list(posterior.draws.effects[..., block.effects]))
        average = on_the_link(block, block.effects, latent)[:, 0]
        findings += at_a_limit(block, block.free, average).findings
        if (
            1 - latent.var(axis=0).max() < _SMALLEST_CONTRACTION
            and not block.free.parameter.answers
        ):
            severity = GOOD if block.free.parameter.nuisance else CAUTION
            template = "The data say little about {subject}, so its interval is mostly the prior's."
            findings.append(Finding("uninformed", severity, template, block.free.name))
    findings = worst_first(findings)
    return posterior.record | {
        "trust": str(severity_of(findings)),
        "reasons": [finding.sentence for finding in findings],
        "findings": [finding.plain() for finding in findings],
        "set_aside": list(posterior.set_aside),
        "parameters": {
            block.free.name: {
                "link": block.link.name,
                "prior_mean": block.centre,
                "prior_sd": block.scale,
                "limits": [block.link.low, block.link.high],
                "unit": block.free.parameter.unit,
                "main": bool(hierarchy.is_main[block.coefficients.start]),
                "answers": block.free.parameter.answers,
                **_about_formula(block),
            }
            for block in hierarchy.blocks
        },
        "rows": [one.about for one in found],
    }


def _about_formula(block: Block) -> dict[str, Any]:
    """Its terms, and each column's levels or SD."""
    if not (formula := block.regressors):
        return {"terms": [], "columns": {}}
    columns = {
        name: {
            "between": symbol in formula.between,
            "levels": formula.levels.get(symbol, []),
            "sd": None if symbol in formula.levels else formula.frame[symbol].std(),
        }
        for symbol, name in formula.names.items()
    }
    return {
        "terms": [[formula.names[s] for s in term] for term in formula.terms],
        "columns": columns,
    }
