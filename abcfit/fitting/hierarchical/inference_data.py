"""The joint posterior of a population and its members, as ArviZ holds it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from abcfit.core.problem import Problem

from ..inference_data import (
    evenly,
    imported_arviz,
    in_one_container,
    library_attributes,
    pointwise_log_likelihood,
)
from .result import HierarchicalResult


def joint_posterior(
    result: HierarchicalResult, draws: int, problems: Sequence[Problem], latent: np.ndarray
) -> Any:
    """With `problems` and people's `latent` draws, it also holds the pointwise log-likelihood."""
    arviz, chains = imported_arviz(), result.group_draws["chain"].nunique()
    ids, names = result.draws["participant"].unique(), result.estimates["parameter"].unique()
    people = result.draws[names].to_numpy(float).reshape(len(ids), chains, -1, len(names))
    group = result.group_draws.drop(columns="chain").to_numpy(float)
    group = group.reshape(chains, -1, len(result.group))
    # People's draws were kept at even steps of the population's.
    kept = evenly(people.shape[2], -(-draws // chains))
    people, group = people[:, :, kept], group[:, evenly(group.shape[1], people.shape[2])[kept]]

    values = {name: np.moveaxis(people[..., n], 0, 2) for n, name in enumerate(names)}
    dims, coords = {name: ["participant"] for name in names}, {"participant": list(ids)}
    for quantity, rows in result.group.groupby("quantity", sort=False):
        variable, dimension = f"group_{quantity}", f"{quantity}_of"
        values[variable], dims[variable] = group[..., rows.index], [dimension]
        pairs = zip(rows["parameter"], rows["term"], strict=True)
        coords[dimension] = [": ".join(filter(None, pair)) for pair in pairs]
    attributes = library_attributes(result.run)
    posterior = arviz.dict_to_dataset(values, coords=coords, dims=dims, attrs=attributes)
    groups = {"posterior": posterior}
    if problems:
        drawn = [
            np.array([problem.from_latent(chain) for chain in latent[:, kept, person]])
            for person, problem in enumerate(problems)
        ]
        groups["log_likelihood"] = pointwise_log_likelihood(problems, drawn)
    return in_one_container(groups)
