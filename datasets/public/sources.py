"""The public data sets that can be read by name: their origins, credits and default roles."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from abcfit.datasets.errors import DataError
from abcfit.datasets.io.r import read_r


@dataclass(frozen=True)
class PublicData:
    """`checksums` gives the SHA-256 of each original file, by its path in a local folder.

    `origin` is the files' folder on GitHub, and `stem` names a ready-made `.csv.gz` of the table.
    """

    name: str
    stem: str
    credit: str
    origin: str
    checksums: Mapping[str, str]
    parse: Callable[[Sequence[Path]], pd.DataFrame]
    roles: Mapping[str, str]
    estimate_unit: str | None = None


def _from_r(files: Sequence[Path]) -> pd.DataFrame:
    (frame,) = read_r(files[0]).values()
    return frame.cells


def from_csv(files: Sequence[Path]) -> pd.DataFrame:
    table = pd.read_csv(files[0], dtype=object)
    # Unlike pandas' parser, Python's always gives back the very floats of the originals.
    for name in table:
        with suppress(ValueError):
            table[name] = table[name].astype(float)
    return table


def _from_ring_matrices(files: Sequence[Path]) -> pd.DataFrame:
    """Each file is one variable, with a row a trial and a column a session, subject by subject."""
    trials = pd.MultiIndex.from_product(
        [range(1, 12), range(1, 11), range(1, 1000)], names=["subject", "session", "trial"]
    )
    return pd.DataFrame({f.stem: np.loadtxt(f).T.ravel() for f in files}, trials).reset_index()


_SAMPLR_DATA = "lucas-castillo/samplrData/b88e88a3838348eb6e0d87d5605d7943982cae7b/data"

PUBLIC_DATA = (
    PublicData(
        name="cavanagh2011",
        stem="cavanagh2011",
        credit="Cavanagh et al. (2011), from the Python package HDDM (BSD)",
        origin="hddm-devs/hddm/19feaa9849619931d306094b48d9803ef9c8d0bd/hddm/examples",
        checksums={
            "cavanagh_theta_nn.csv": (
                "52193c5a6f7a1712369dfa5d6df10007fa49d8b8d501a0cbc4a3c58046314706"
            )
        },
        parse=from_csv,
        roles={"participant": "subj_idx", "accuracy": "response"},
    ),
    PublicData(
        name="forstmann",
        stem="forstmann",
        credit="Forstmann et al. (2008), from the R package pmwg (GPL 3)",
        origin="cran/pmwg/df4b43f3eba4cc6993b9aec9aad737f7f33cb141/data",
        checksums={
            "forstmann.rda": "fc6925b5f79393a5956b7f1c4cd2efc3ef442ff56b39c7b2e2ba6464d2ed428f"
        },
        parse=_from_r,
        roles={"participant": "subject", "stimulus": "stim", "response": "resp"},
    ),
    PublicData(
        name="khaw2017",
        stem="khaw2017",
        credit="Khaw, Stevens & Woodford (2017), Data in Brief 15:469; this copy states no licence",
        origin="TheComputationalBrain/adaptive_prob_learning/"
        "cc0dff6caca8364905d1676a2259c09061643ed1/data/Khaw_2017_Data",
        checksums={
            "khaw2017/obs.txt": "5aab17b0f4d9a301bd971d6385a303fa3f6c26ecfbd91f606d30755ca82a68a7",
            "khaw2017/probs.txt": (
                "2710bf2681c7a8f4fb027a2bbb1b1e47347e4e219ff1ade1ffa3a8f720a6fff2"
            ),
            "khaw2017/phats.txt": (
                "d9b5064ff26c646bd60968718272ce6a8577592719fecd647fed0b56104419bf"
            ),
            "khaw2017/rtimes.txt": (
                "c4816e5379986d8a0972e23275944f4d8f1a293d20fdba59f2f1519a696fc6dd"
            ),
        },
        parse=_from_ring_matrices,
        roles={"participant": "subject", "outcome": "obs", "estimate": "phats", "rt": "rtimes"},
    ),
    PublicData(
        name="rr98",
        stem="rr98",
        credit="Ratcliff & Rouder (1998), Experiment 1, from the R package rtdists (GPL >= 3)",
        origin="cran/rtdists/ba65bb8083becfdbabfdfed22be1f35356c215df/data",
        checksums={"rr98.rda": "91ff255d3cb557fc98692517163eb5b9615d4e6e05e98992b3a0d164945724d8"},
        parse=_from_r,
        roles={"participant": "id", "stimulus": "strength", "feedback": "source"},
    ),
    PublicData(
        name="zhu2020",
        stem="zhu2020_e1",
        credit="Zhu, Sanborn & Chater (2020), Experiment 1, from samplrData (CC BY 4.0)",
        origin=_SAMPLR_DATA,
        checksums={
            "zhu2020.bayesiansampler.e1.rda": (
                "c71ecd7f3e70914210e9bcd598eac6928596d7c3fc0f71cda125db9452732a6b"
            )
        },
        parse=_from_r,
        roles={"participant": "ID", "query": "querydetail", "estimate": "estimate"},
        estimate_unit="percent",
    ),
    PublicData(
        name="zhu2022",
        stem="zhu2022_time",
        credit="Zhu, León-Villagrá, Chater & Sanborn (2022), tapping, from samplrData (CC BY 4.0)",
        origin=_SAMPLR_DATA,
        checksums={
            "zhu2022.structurenoise.time.rda": (
                "97b3e4ef1e20629e24a447e729569e536376447f9b30703eda9a549c8c7992ea"
            )
        },
        parse=_from_r,
        roles={"participant": "ID", "stimulus": "Target", "estimate": "IRI"},
    ),
)


def _is_users_data(path: Path) -> bool:
    # A result is often saved under the name of its data.
    return path.exists() and not (path / "run.json").exists()


def public_data_named(paths: Sequence[str]) -> PublicData | None:
    """The data set that the paths name, if any. The user's data of the same name wins."""
    by_name = {name: data for data in PUBLIC_DATA for name in (data.name, data.stem)}
    names = [path for path in paths if path in by_name and not _is_users_data(Path(path))]
    if names and len(paths) > 1:
        raise DataError(
            f"The public data set {names[0]} cannot be joined with other data. Name it alone."
        )
    return by_name[names[0]] if names else None
