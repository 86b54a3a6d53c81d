"""Every method, and one that abcfit does not know, goes through every verb."""

from dataclasses import dataclass

import numpy as np
import pytest

import abcfit
from abcfit.inference.diagnostics.assessment import assess_posterior
from abcfit.inference.method import Evidence
from abcfit.inference.registry import METHODS

from ..support.harness import through_every_verb


@dataclass(frozen=True)
class ImportanceSampling(abcfit.Method):
    name, title, uses_likelihood = "importance", "importance sampling", True

    size: int = 2000

    def fit(self, problems, context):
        return [self._sample(problem, context)[0] for problem in problems]

    def evidence(self, problems, context):
        fits, log_evidence = zip(*(self._sample(one, context) for one in problems), strict=True)
        return Evidence.of(np.array(log_evidence), np.full(len(fits), 0.1), fits, 0)

    def _sample(self, problem, context):
        simulations = context.simulations(problem)
        latent = simulations.streams.generator().standard_normal((self.size, len(problem.free)))
        scores = problem.log_likelihood(problem.from_latent(latent)).sum(axis=1)
        weights = np.exp(scores - scores.max())
        fitted = assess_posterior(simulations, latent, weights / weights.sum(), context.check)
        return fitted, scores.max() + np.log(weights.mean())


def log_density(y, mean, sd):
    return -0.5 * ((y - mean) / sd) ** 2 - np.log(sd * np.sqrt(2 * np.pi))


@abcfit.define_model(
    returns="y", parameters={"mean": "uniform(-3, 3)", "sd": 1.0}, log_likelihood=log_density
)
def normal(n_trials, mean, sd, rng):
    return rng.normal(mean, sd, n_trials)


QUICK = {
    "abc": abcfit.ABC(particles=100, max_simulations=6000),
    "amortized": abcfit.Amortized(simulations=4096),
    "mcmc": abcfit.MCMC(effective_draws=100),
    "mle": abcfit.MLE(bootstrap=100),
}


@pytest.mark.parametrize("name", METHODS)
def test_a_built_in_method_serves_every_verb(name, tmp_path):
    results = through_every_verb(
        normal.set(mean=1), normal, normal.set(sd=3), QUICK[name], tmp_path
    )
    assert results["fit"].run["settings"]["method"]["name"] == name


def test_a_new_method_needs_no_change_to_abcfit(tmp_path):
    method = ImportanceSampling()
    results = through_every_verb(normal.set(mean=1), normal, normal.set(sd=3), method, tmp_path)
    for name in results:
        assert "by importance sampling" in (tmp_path / name / "report.html").read_text("utf-8")
    assert results["fit"].to_arviz().posterior["mean"].shape == (1, 1000, 2)
    assert {"held_out", "log_bayes_factor"} <= set(results["comparison"].comparison["criterion"])
    assert len(results["comparison"].confusion)


def test_the_harness_fails_a_method_that_is_wrong(tmp_path):
    class Shifted(ImportanceSampling):
        def fit(self, problems, context):
            fits = super().fit(problems, context)
            for fitted in fits:
                fitted.estimates["estimate"] += 1
            return fits

    with pytest.raises(AssertionError):
        through_every_verb(normal.set(mean=1), normal, normal.set(sd=3), Shifted(), tmp_path)


def test_a_method_can_be_given_by_its_name():
    data = abcfit.read(abcfit.simulate(normal, trials=50, rng=1))
    options = {"rng": 1, "progress": False}
    assert abcfit.fit(data, normal, "mle", **options) == abcfit.fit(data, normal, **options)
