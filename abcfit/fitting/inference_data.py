"""Posteriors, and the likelihood of each trial under them, as ArviZ holds them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from abcfit.core.errors import UsageError
from abcfit.core.problem import Problem
from abcfit.inference.weighted import effective_sample_size, resample
from abcfit.messages import option

from .participant import ParticipantFit


def to_inference_data(
    run: dict[str, Any], people: list[ParticipantFit], draws: int, problems: Mapping[str, Problem]
) -> Any:
    """With `problems`, by participant, it also holds the pointwise log-likelihood."""
    arviz = imported_arviz()
    if people[0].is_bootstrap:
        remedy = f"Fit with {option('method', 'mcmc')} or {option('method', 'abc')}."
        raise UsageError(f"Maximum likelihood gives no posterior. {remedy}")
    rng = np.random.default_rng(run["seed"])
    names = list(dict.fromkeys(name for one in people for name in one.estimates["parameter"]))
    rows = [_rows(one, draws, rng) for one in people]
    values = np.stack(
        [one.draws[names].to_numpy(float)[own] for one, own in zip(people, rows, strict=True)], 2
    )
    ids = [one.record["participant"] for one in people]
    sizes = [
        one.record["effective_sample_size"] if len(own) > 1 else effective_sample_size(one.weights)
        for one, own in zip(people, rows, strict=True)
    ]
    groups = {
        "posterior": arviz.dict_to_dataset(
            {name: values[..., column] for column, name in enumerate(names)},
            coords={"participant": ids},
            dims={name: ["participant"] for name in names},
            attrs=library_attributes(run) | {"effective_sample_size": sizes},
        )
    }
    if problems:
        bound = [problems[participant] for participant in ids]
        drawn = [
            one.draws[[free.name for free in problem.free]].to_numpy(float)[own]
            for problem, one, own in zip(bound, people, rows, strict=True)
        ]
        groups["log_likelihood"] = pointwise_log_likelihood(bound, drawn)
    return in_one_container(groups)


def pointwise_log_likelihood(problems: Sequence[Problem], values: Sequence[np.ndarray]) -> Any:
    """Each person's `values` are as (chains, draws, parameters)."""
    ids = [problem.trials.participant for problem in problems]
    trials = [np.flatnonzero(problem.trials.scored) + 1 for problem in problems]
    dataset = imported_arviz().dict_to_dataset(
        {"responses": np.dstack(list(map(_pointwise, problems, values)))},
        dims={"responses": ["observation"]},
    )
    return dataset.assign_coords(
        participant=("observation", np.repeat(ids, list(map(len, trials)))),
        trial=("observation", np.concatenate(trials)),
    )


def imported_arviz() -> Any:
    try:
        import arviz
    except ImportError as error:
        remedy = 'In your clone, run pip install -e ".[arviz]".'
        raise UsageError(f"This needs ArviZ. {remedy}") from error
    return arviz


def library_attributes(run: dict[str, Any]) -> dict[str, Any]:
    return {"inference_library": "abcfit", "inference_library_version": run["versions"]["abcfit"]}


def evenly(length: int, most: int) -> np.ndarray:
    """The places that thin a chain."""
    return np.unique(np.linspace(0, length - 1, most).astype(int))


def in_one_container(groups: dict[str, Any]) -> Any:
    arviz = imported_arviz()
    if arviz.__version__.startswith("0."):  # the newest that Python 3.11 can install
        return arviz.InferenceData(**groups)
    return type(arviz.convert_to_datatree(groups["posterior"])).from_dict(groups)


def _rows(fit: ParticipantFit, draws: int, rng: np.random.Generator) -> np.ndarray:
    """As (chains, draws). Markov chains are thinned, and weighted draws are resampled."""
    if not (chains := fit.record.get("chains")):
        return rng.permutation(resample(fit.weights, draws, rng))[None]
    rows = np.arange(len(fit.draws)).reshape(chains, -1)
    return rows[:, evenly(rows.shape[1], -(-draws // chains))]


def _pointwise(problem: Problem, values: np.ndarray) -> np.ndarray:
    chunks = problem.in_chunks(np.concatenate(values))
    return np.vstack(list(map(problem.log_likelihood, chunks))).reshape(*values.shape[:2], -1)
