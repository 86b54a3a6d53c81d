"""The `MCMC` method: a posterior from the likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from abcfit.core.problem import Problem
from abcfit.inference.diagnostics.assessment import assess_posterior
from abcfit.inference.group.hierarchy import Hierarchy, Run
from abcfit.inference.group.population import GroupPosterior
from abcfit.inference.method import Context, Evidence, Fitted, Method, Record
from abcfit.messages import counted
from abcfit.parameters import Range

from .chains import Chains
from .group.run import by_likelihoods
from .sessions import allow_for_sessions
from .target import total_log_likelihood

# A run gives up once its chains have made this many steps for each effective draw.
_PATIENCE = 250


@dataclass(frozen=True)
class MCMC(Method):
    """Markov chain Monte Carlo, for any model with a likelihood. It tunes itself.

    Parameters
    ----------
    effective_draws : int, default 400
        Sampling goes on until every parameter has this many, and an R-hat of at most 1.01.
    chains : int, default 4
    """

    name = "mcmc"
    title = "Markov chain Monte Carlo"
    progress_unit = "likelihoods and simulations"
    uses_likelihood = True

    effective_draws: int = 400
    chains: int = 4

    def __post_init__(self) -> None:
        for name, low, high in ("effective_draws", 100, 20_000), ("chains", 2, 32):
            object.__setattr__(self, name, Range(low, high, True).check(name, getattr(self, name)))

    def fit(self, problems: Sequence[Problem], context: Context) -> list[Fitted]:
        return [self._fit(problem, context)[0] for problem in problems]

    def fit_group(self, hierarchy: Hierarchy, run: Run) -> GroupPosterior:
        return by_likelihoods(hierarchy, run, self.effective_draws, self.chains)

    def evidence(self, problems: Sequence[Problem], context: Context) -> Evidence:
        fits, chains = zip(*(self._fit(problem, context) for problem in problems), strict=True)
        log_evidence, error = np.transpose([one.log_evidence() for one in chains])
        count = sum(fit.record["n_simulations"] for fit in fits)
        return Evidence.of(log_evidence, error, fits, count)

    def describe(self, fits: Sequence[Record]) -> str:
        reached = ""
        if fits:
            r_hat = max(fit["r_hat"] for fit in fits)
            fewest = min(fit["effective_sample_size"] for fit in fits)
            reached = (
                f" The largest R-hat was {r_hat:.3f}, and the smallest bulk effective sample size "
                f"{fewest:.0f} (Vehtari et al., 2021)."
            )
            codes = [found["code"] for fit in fits for found in fit["findings"]]
            if spread := codes.count("sessions_differ"):
                reached += (
                    f" In {counted(spread, 'fit')}, sessions differed more than the model allows, "
                    "so the draws were spread to their infinitesimal-jackknife variance."
                )
        return (
            f"Posteriors were sampled from the likelihood by {self.chains} Metropolis chains, "
            "which were started by tempering from the prior and mixed local steps with "
            f"independent proposals.{reached} Estimates are posterior medians with central 95% "
            "intervals."
        )

    def describe_comparison(self) -> str:
        return f"{self.describe([])} Marginal likelihoods were estimated by importance sampling."

    def describe_fit(self, fit: Record) -> str:
        return (
            f"The {fit['chains']} chains evaluated the likelihood {fit['n_evaluations']:,} times, "
            f"and {fit['n_draws']:,} draws were kept."
        )

    def _fit(self, problem: Problem, context: Context) -> tuple[Fitted, Chains]:
        problem.likelihood.scale.require_new_responses(problem.trials)
        simulations, counts = context.simulations(problem), list[int]()
        rng = simulations.streams.generator("chains")

        def target(latent: np.ndarray) -> np.ndarray:
            counts.append(len(latent))
            return total_log_likelihood(problem, context, latent)

        chains = Chains(target, len(problem.free), self.chains, rng)
        draws, state = chains.run(self.effective_draws, _PATIENCE * self.effective_draws)
        latent, about_sessions = allow_for_sessions(problem, draws.reshape(-1, len(problem.free)))
        record = {
            "chains": self.chains,
            "n_evaluations": sum(counts),
            "converged": state.is_reached(self.effective_draws),
            "r_hat": float(state.r_hat.max()),
            "effective_sample_size": float(state.bulk.min()),
            "tail_effective_sample_size": float(state.tail.min()),
        }
        findings = [
            *state.findings([free.name for free in problem.free], self.effective_draws),
            *problem.likelihood.scale.findings(problem.trials),
            *about_sessions,
        ]
        weights = np.full(len(latent), 1 / len(latent))
        fitted = assess_posterior(
            simulations, latent, weights, context.check, findings=findings, record=record
        )
        return fitted, chains
