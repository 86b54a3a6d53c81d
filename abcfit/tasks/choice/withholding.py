"""Go/no-go, in which one answer is given by not responding.

Nobody can tell a decision to withhold from a timeout. So both are scored trials with no response,
in the data and in every model's simulations.
"""

from dataclasses import replace

import numpy as np

from abcfit.core.task import Batch
from abcfit.core.trials import Trials
from abcfit.parameters import Setting
from abcfit.summaries.summary import Responses, Summary

WITHHELD = Setting(
    "withheld",
    "in go/no-go, the answer that is given by not responding; auto looks for one in the data",
    "auto",
    words=("auto", "none", "lower", "upper"),
)
"""Once settled, it is -1 or +1 on each trial of a go/no-go task, and otherwise 0."""
WITHHELD_FOUND = "withheld found"
SIDES = {"auto": None, "none": 0.0, "lower": -1.0, "upper": 1.0}


def settle_withheld(trials: Trials) -> Trials:
    """The coder gave a withheld trial its side and no RT. It stays scored, with neither."""
    settings = dict(trials.settings)
    found = np.nan_to_num(settings.pop(WITHHELD_FOUND, 0))
    if "withheld" not in settings:
        return trials
    side = SIDES[settings["withheld"]] or np.sign(np.sum(found))
    trials = replace(trials, settings=settings | {"withheld": np.full(len(trials), float(side))})
    if not (side and trials.responses):
        return trials
    response = trials.responses["response"]
    responses = {**trials.responses, "response": np.where(response == side, np.nan, response)}
    return replace(trials, responses=responses, scored=trials.scored & ~np.isnan(response))


def withheld_side(trials: Trials) -> float:
    """Of prepared trials: -1 or +1, or 0 if both answers are given with a response."""
    return float(trials.settings.get("withheld", [0])[0])


def withhold(batch: Batch, trials: Trials) -> None:
    """Blank the simulated trials on which the participant would have done nothing."""
    if side := withheld_side(trials):
        withheld = batch["response"] == side
        for role in batch.keys() & {"response", "rt", "confidence"}:
            batch[role][withheld] = np.nan


def counting_withheld(summary: Summary, side: float) -> Summary:
    """Statistics of choices count no response as that answer. Those of RTs cannot."""
    of_choices = [
        one.name.startswith(("accuracy", "share", "overall")) for one in summary.statistics
    ]

    def compute(responses: Responses) -> np.ndarray:
        stand_ins = {"response": side, "rt": 1.0}
        filled = {role: np.nan_to_num(responses[role], nan=v) for role, v in stand_ins.items()}
        return np.where(of_choices, summary.compute(filled), summary.compute(responses))

    return replace(summary, compute=compute)
