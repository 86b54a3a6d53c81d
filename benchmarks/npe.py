"""sbi's neural posterior estimation, on abcfit's simulator and statistics, within a time limit."""

import contextlib
import tempfile
import time
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from sbi.inference import NPE
from sbi.utils.tracking import TensorBoardTracker
from torch.utils.tensorboard import SummaryWriter

from abcfit.inference.abc.scaling import Scaling, failed, typical
from abcfit.simulators.lanes import LANES

# Of 16 settings tried, these gave the least error in five seconds. sbi's own learn more slowly.
ESTIMATOR, SIMULATING, BATCH, LEARNING_RATE = "maf", 0.4, 1024, 1e-2
DRAWS = 2000


def trained(problem, seconds, cores, seed, learning_rate=LEARNING_RATE):
    """A function from observed statistics to weighted posterior draws; the simulations made."""
    start = time.perf_counter()
    torch.manual_seed(seed)
    latent, simulated = _simulate(problem, start + SIMULATING * seconds, cores, seed)
    scaling = Scaling(simulated, typical(simulated), problem.summary.statistics)
    prior = torch.distributions.MultivariateNormal(
        torch.zeros(latent.shape[1]), torch.eye(latent.shape[1])
    )
    with (
        tempfile.TemporaryDirectory() as logs,
        SummaryWriter(logs) as writer,
        warnings.catch_warnings(action="ignore"),
        contextlib.redirect_stdout(None),
    ):
        npe = NPE(prior, ESTIMATOR, tracker=TensorBoardTracker(writer), show_progress_bars=False)
        npe.append_simulations(_tensor(latent), _tensor(scaling(simulated)))
        estimator = _train(npe, learning_rate, start + seconds)

    def posterior(observed):
        with torch.no_grad():
            draws = estimator.sample((DRAWS,), _tensor(scaling(observed[None])))[:, 0]
        return problem.from_latent(draws.double().numpy()), np.full(DRAWS, 1 / DRAWS)

    return posterior, len(latent)


def _simulate(problem, until, cores, seed):
    def chunks(rng):
        while time.perf_counter() < until:
            latent = rng.standard_normal((LANES, len(problem.free)))
            yield latent, problem.statistics(problem.from_latent(latent), rng)

    with ThreadPoolExecutor(cores) as pool:
        parts = pool.map(list, map(chunks, np.random.default_rng(seed).spawn(cores)))
        latent, simulated = map(np.vstack, zip(*(c for part in parts for c in part), strict=True))
    good = ~failed(simulated, typical(simulated), problem.summary.statistics)
    return latent[good], simulated[good]


def _train(npe, learning_rate, until):
    """sbi has no time limit, so this times one epoch and then asks for as many as will fit."""
    options = {"training_batch_size": BATCH, "learning_rate": learning_rate}
    npe.train(max_num_epochs=1, **options)
    left = (until - time.perf_counter()) / npe.summary["epoch_durations_sec"][-1]
    return npe.train(max_num_epochs=1 + max(int(np.ceil(left)), 0), resume_training=True, **options)


def _tensor(values):
    return torch.as_tensor(values, dtype=torch.float32)
