"""Probability theory plus noise (Costello and Watts): counting instances that may be misread."""

import numpy as np

from abcfit.simulators.design import JudgmentDesign

from .beliefs import Beliefs


def ptn_judgments(
    design: JudgmentDesign,
    rng: np.random.Generator,
    beliefs: Beliefs,
    *,
    n_samples: np.ndarray,
    flip: np.ndarray,
    extra_flip: np.ndarray,
) -> dict[str, np.ndarray]:
    """Each trial's `estimate` and `samples`, for each row of the parameters.

    The estimate is the share of instances read as the event, among `n_samples` that were read as
    meeting the condition. The two readings go wrong independently.
    """
    on_condition = design.per_trial(flip)
    on_event = np.minimum(on_condition + design.compound * design.per_trial(extra_flip), 0.5)
    both = beliefs.probability * beliefs.condition
    admitted = (1 - 2 * on_condition) * beliefs.condition + on_condition
    members = (1 - 2 * on_condition) * both + on_condition * beliefs.event
    # With no noise, an impossible condition admits nothing, and the coherent answer stands.
    share = np.broadcast_to(beliefs.probability, on_event.shape).astype(float)
    np.divide(members, admitted, out=share, where=admitted > 0)
    samples = np.broadcast_to(design.per_trial(n_samples), share.shape)
    counts = rng.binomial(samples.astype(int), np.clip((1 - 2 * on_event) * share + on_event, 0, 1))
    return {"estimate": counts.astype(np.float32) / samples, "samples": samples}
