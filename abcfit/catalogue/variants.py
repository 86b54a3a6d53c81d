"""The paper's restricted variants of the Autocorrelated Bayesian Sampler, for any of its tasks."""

from dataclasses import replace

from abcfit.core.model import Model
from abcfit.parameters import Parameter


def no_prior(model: Model) -> Model:
    off = {"adaptive_prior": False, "prior_count": 0.0}
    settings = (replace(one, default=off.get(one.name, one.default)) for one in model.own_settings)
    model = replace(model, own_settings=tuple(settings))
    return variant(model, "no-prior", "no prior on responses")


def direct(model: Model, **swaps: Parameter) -> Model:
    settings = (one for one in model.own_settings if one.name not in ("n_chains", "carry_over"))
    model = replace(model, own_settings=tuple(settings))
    return variant(model, "direct", "independent samples", proposal_sd=None, **swaps)


def variant(model: Model, suffix: str, difference: str, **swaps: Parameter | None) -> Model:
    """`swaps` puts other parameters, or none, in place of those that it names."""
    parameters = (swaps.get(one.name, one) for one in model.parameters)
    return replace(
        model,
        name=f"{model.name}{'-' if ':' in model.name else ':'}{suffix}",
        description=f"{model.name} with {difference}",
        parameters=tuple(filter(None, parameters)),
    )
