"""What this report reads from a result."""

from typing import Any, Protocol

import pandas as pd

MODEL_NAMES = {
    "sprt": "SPRT",
    "bayesian-sampler": "Bayesian Sampler",
    "no-prior": "no prior",
    "direct": "direct sampling",
    "fixed-n": "fixed sample size",
    "full": "full model",
}


class Zhu2024Data(Protocol):
    @property
    def run(self) -> dict[str, Any]: ...
    @property
    def effects(self) -> pd.DataFrame: ...
    @property
    def measures(self) -> pd.DataFrame: ...
    @property
    def reruns(self) -> pd.DataFrame: ...
    @property
    def curves(self) -> pd.DataFrame: ...
