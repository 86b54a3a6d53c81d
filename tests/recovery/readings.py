"""Noisy readings of one mean: a whole task, and a method that knows its exact posterior."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import abcfit
from abcfit.core.task import Coding, Task
from abcfit.inference import weighted
from abcfit.inference.method import Fitted
from abcfit.parameters import POSITIVE, Parameter, Range
from abcfit.summaries.summary import Statistic, Summary


class Readings(Task):
    name, reads, writes = "readings", ("stimulus",), ("estimate",)

    def generate(self, trials, settings, rng):
        return pd.DataFrame({"stimulus": np.arange(trials)})

    def code(self, table, settings, with_responses):
        return Coding(table.frame[["stimulus", *["estimate"] * with_responses]].astype(float))

    def statistics(self, trials):
        statistics = (Statistic("mean", negligible=np.nan), Statistic("sd", negligible=np.nan))
        return Summary(statistics, lambda r: np.c_[r["estimate"].mean(1), r["estimate"].std(1)])

    def gaps(self, checks):
        return []


def read_off(trials, values, rng):
    centre = values["mean"] + np.log(values["gain"])
    return {"estimate": centre + rng.standard_normal((len(centre), len(trials)))}


MODEL = abcfit.Model(
    "readings",
    "",
    Readings(),
    (
        Parameter("mean", "", 0.0, "normal(0, 1)"),
        Parameter("gain", "", 1.0, None, POSITIVE),
        Parameter("idle", "", 1, "integers(1, 4)", Range(1, integer=True)),
    ),
    read_off,
)


@dataclass(frozen=True)
class Exact(abcfit.Method):
    """Importance sampling from the prior, spoilt on request."""

    name, title, progress_unit = "exact", "importance sampling", "fits"

    width: float = 1.0
    shift: float = 0.0
    refuse_above: float = np.inf

    def fit(self, problems, context):
        [problem] = problems
        readings = problem.trials.responses["estimate"]
        if readings.mean() > self.refuse_above:
            raise abcfit.FitError("Too large.")
        rng = context.streams.generator(problem.trials.participant, "exact")
        draws = problem.from_latent(rng.standard_normal((3000, len(problem.free))))
        values = problem.arguments(draws)
        gaps = (values["mean"] + np.log(values["gain"]))[:, 0] - readings.mean()
        weights = np.exp(-len(readings) / 2 * gaps**2)
        weights /= weights.sum()
        centre = weights @ draws[:, 0]
        draws[:, 0] = centre + self.width * (draws[:, 0] - centre) + self.shift
        names = [free.name for free in problem.free]
        medians = weighted.quantiles(draws, weights, 0.5)
        estimates = pd.DataFrame({"parameter": names, "estimate": medians})
        return [Fitted(problem, estimates, None, draws, weights, {"n_simulations": 0})]


def recovered(models=MODEL, **options):
    defaults = {"trials": 15, "datasets": 200, "method": Exact(), "rng": 1, "workers": 1}
    return abcfit.recover(models, progress=False, **defaults | options)


def scores(result):
    return result.recovery.set_index("parameter")
