"""The scale on which likelihoods score forecasts: log odds, which are clipped at both ends."""

import numpy as np
import pandas as pd

from abcfit.core.errors import FitError
from abcfit.core.findings import CAUTION, GOOD, POOR, Finding
from abcfit.core.likelihood import Scale
from abcfit.core.trials import Trials
from abcfit.messages import option
from abcfit.parameters import Setting
from abcfit.summaries.forecast.estimates import CLIP, is_clipped, log_odds

from .design import adjustments

CENSORED, FACE_VALUE = "censored", "face-value"
CLIPPING = Setting(
    "clipping",
    f"how the likelihood takes estimates beyond {CLIP} and {1 - CLIP}: censored, or at face-value "
    "as in the paper, which biases the fit",
    CENSORED,
    words=(CENSORED, FACE_VALUE),
)
# As a share of a 95% interval's width, which is about four standard errors.
_NOTABLE_MOVE = 0.25
# So many repeats narrow an interval by about as much, and a coarse scale gives some by chance.
_MOST_HELD = 0.05


class LogOdds(Scale):
    checks_sessions = True

    def values(self, trials: Trials) -> np.ndarray:
        return log_odds(super().values(trials).astype(np.float64))

    def censored(self, trials: Trials) -> np.ndarray:
        return _clipped(trials) & (trials.settings["clipping"] == CENSORED)

    def findings(self, trials: Trials) -> list[Finding]:
        if not (share := float(_clipped(trials).mean())):
            return []
        clipping = trials.settings["clipping"]
        template = (
            "In these data, {share:.2%} of the scored estimates are at the ends of the scale. The "
            f"likelihood takes them {'as censored' if clipping == CENSORED else 'at face value'}."
        )
        return [Finding("clipped", GOOD, template, clipping, {"share": share})]

    def require_new_responses(self, trials: Trials) -> None:
        rows, adjusted = adjustments(trials)
        if (share := np.mean(~adjusted[trials.scored[rows]])) > _MOST_HELD:
            raise FitError(
                f"{share:.0%} of the scored estimates only repeat the one before. Taken as new, "
                "they would make the intervals too narrow. Score the others alone, with "
                f"{option('set', {'trials': 'adjusted'})}, or use {option('method', 'mle')} and "
                "resample whole sessions."
            )

    def unbiased(self, trials: Trials) -> Trials:
        if trials.settings["clipping"] == CENSORED or not _clipped(trials).any():
            return trials
        return trials.with_settings(clipping=CENSORED)

    def about_bias(self, estimates: pd.DataFrame, unbiased: np.ndarray) -> list[Finding]:
        if np.isnan(unbiased).any():
            remedy = option("method", "abc")
            template = f"Nearly all estimates are at the ends of the scale. Use {remedy}."
            return [Finding("all_clipped", POOR, template)]
        findings = []
        columns = (estimates[name] for name in ("parameter", "estimate", "lower", "upper"))
        for name, estimate, lower, upper, censored in zip(*columns, unbiased, strict=True):
            # An estimate at a bound has an interval no wider than the search's precision.
            if np.isclose(censored, estimate, rtol=1e-3, atol=1e-4):
                continue
            outside = censored < lower or censored > upper
            if outside or abs(censored - estimate) > _NOTABLE_MOVE * (upper - lower):
                template = (
                    "Taking clipped estimates at face value biases {subject}. With them censored "
                    f"it is {{censored:.3g}}{', outside its interval' if outside else ''}. Use "
                    f"{option('set', {'clipping': CENSORED})}."
                )
                severity, numbers = POOR if outside else CAUTION, {"censored": censored}
                findings.append(Finding("face_value", severity, template, name, numbers))
        return findings


def _clipped(trials: Trials) -> np.ndarray:
    return is_clipped(trials.responses["estimate"][trials.scored])


LOG_ODDS = LogOdds("log-odds", (CLIPPING,))
