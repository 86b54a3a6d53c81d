"""How each method estimates parameters and compares models, in the words of a paper."""

from typing import Any

_CLASSIFIER = (
    "A neural network, trained to tell the models apart, reduced the summary statistics to one "
    "set that all models shared, and Bayes factors were estimated from the simulations that came "
    "nearest to the data."
)


def estimation(method: dict[str, Any], resampled: str) -> str:
    """`resampled` is what a bootstrap drew, such as "sessions"."""
    if method["name"] == "mle":
        sentence = "Parameters were estimated by maximum likelihood"
        if method["bootstrap"]:
            sentence += (
                f", with 95% intervals from {method['bootstrap']:,} bootstrap resamples of "
                f"{resampled} (expanded percentiles; Hesterberg, 2015)"
            )
        return f"{sentence}."
    describe = _amortized if method["name"] == "amortized" else _sequential
    return f"{describe(method)} Estimates are posterior medians with central 95% intervals."


def model_choice(method: dict[str, Any]) -> str:
    if method["name"] == "mle":
        dealt = (
            "at random" if method["random_folds"] or method["resample"] == "trials" else "in turn"
        )
        units = "sessions (contiguous blocks where there were too few)"
        return (
            "Models were fitted by maximum likelihood and ranked by the composite cross-validated "
            f"Bayes factor K (Khaw et al., 2021), over {method['folds']} folds to which "
            f"{'single trials' if method['resample'] == 'trials' else units} were dealt {dealt}."
        )
    if method["name"] == "amortized":
        return f"{_amortized(method)} {_CLASSIFIER}"
    # The comparison's own posteriors only aim its last generation.
    aiming = method | {"particles": max(method["particles"] // 2, 100)}
    return (
        f"{_sequential(aiming)} In a last, joint generation every model was simulated near its "
        f"posterior, and importance weights restored its prior. {_CLASSIFIER}"
    )


def _sequential(method: dict[str, Any]) -> str:
    distance = (
        "summaries learned from the statistics by regression (Fearnhead & Prangle, 2012)"
        if method["distance"] == "learned"
        else "adaptively scaled statistics (Prangle, 2017)"
    )
    limit = f" or {method['max_seconds']:g} s" if method["max_seconds"] else ""
    return (
        "Posteriors were approximated by abcfit's sequential Monte Carlo sampler for approximate "
        f"Bayesian computation (ABC), with {method['particles']:,} particles and at most "
        f"{method['max_simulations']:,} simulations{limit} for each fit. Each generation drew its "
        "proposals independently from a mixture of two normal distributions around the previous "
        "generation, with the priors transformed to standard normals. Simulations were compared "
        f"with the data on {distance}. The nearest were adjusted by regression (Beaumont et al., "
        "2002), and then given importance weights. A fit ended when three successive generations "
        "agreed and were as narrow as the statistics allow, and pooled the last two or three. "
        "pyABC (Schälte et al., 2022) ran the loop over generations; the proposals, distances, "
        "weights and stopping rule were abcfit's own."
    )


def _amortized(method: dict[str, Any]) -> str:
    return (
        "Posteriors were approximated by amortized approximate Bayesian computation (ABC). For "
        f"each model and design, one reference table of {method['simulations']:,} simulations was "
        "drawn from the prior, and summaries were learned from it by regression (Fearnhead & "
        f"Prangle, 2012). A posterior consisted of the {method['particles']:,} simulations nearest "
        "to the data, adjusted by regression (Beaumont et al., 2002). Data outside the simulated "
        "range were not fitted."
    )
