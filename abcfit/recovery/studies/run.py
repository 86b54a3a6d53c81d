"""`recover` for whole studies: check the plan, then simulate and fit each study as one job."""

import itertools
from collections.abc import Sequence
from functools import partial
from typing import Any

from abcfit.core.columns import is_recorded
from abcfit.core.errors import FitError, UsageError
from abcfit.core.model import Model
from abcfit.core.rng import Streams
from abcfit.datasets import DataError, TrialTable
from abcfit.execution import Execution, Job, Part, identity_of, runs
from abcfit.inference.group.hierarchy import Hierarchy
from abcfit.inference.method import Method
from abcfit.inference.registry import method_for, with_method
from abcfit.messages import option
from abcfit.simulation import MOST_TRIALS
from abcfit.tasks.study import Study

from ..designs import require_optional
from .attempts import Plan, Size, attempt, generating
from .designs import Generated, Resampled
from .pilot import Pilot
from .population import Assumptions, population_table
from .result import KEY, PlanningResult
from .scores import tabulate


def plan_studies(
    model: Model,
    *,
    execution: Execution,
    seed: int,
    design: TrialTable | None,
    people: list[int],
    trials: list[int],
    datasets: int,
    method: Method | str | None,
    stated: Assumptions,
    between: list[str],
    truths: Any,
    measures: list[str],
) -> PlanningResult:
    require_optional(model, measures)
    pilot = None if truths is None else Pilot.of(truths, model)
    source = Study.of(design, model, with_responses=False, hierarchical=True) if design else None
    designs, sizes = _designs(model, source, people, trials, between, pilot)
    recorded = [
        role
        for role in model.task.writes
        if role not in model.task.optional
        or role in measures
        or (design and is_recorded(design, role))
    ]
    plan = Plan(model, method_for([model], method, recorded, hierarchical=True), designs, recorded)

    typical = stated.simulable(model, pilot.typical if pilot else {})
    # The smallest study is the likeliest to be refused. The largest has every term.
    for size in dict.fromkeys([sizes[0], sizes[-1]]):
        study, stand_in = _stand_in(plan, size, typical, Streams(seed).branch("stand-in"))
    free = [block.free for block in stand_in.blocks if not block.free.parameter.answers]
    world = generating(study, free)
    borrowed = pilot.values(world, design is not None) if pilot else {}
    population = population_table(world, stated, borrowed)
    values = population.set_index(KEY)["value"].to_dict()

    asked = {"people": people, "trials": trials, "datasets": datasets, "between": between}
    asked |= {"measures": measures}
    problems, numbers = {model.name: stand_in.problems}, population["value"].to_numpy("float32")
    execution.begin(
        lambda: identity_of("plan", design, problems, plan.method, **asked, population=numbers)
    )
    planned = list(itertools.product(sizes, range(1, datasets + 1)))
    jobs = [
        Job(
            f"{size.people} people, {size.trials} trials, study {number}",
            partial(attempt, plan, free, values, size, number),
        )
        for size, number in planned
    ]
    outcomes = execution.run(jobs, seed, plan.method.progress_unit)
    if not (parts := [outcome for outcome in outcomes if isinstance(outcome, Part)]):
        raise FitError(f"None of the simulated studies could be fitted. {outcomes[0]}")

    sessions = 1 if design else model.settings.get("sessions") or 1
    keys = [{"people": n, "trials": t * sessions, "dataset": k} for (n, t), k in planned]
    tables = tabulate(keys, outcomes, [one.name for one in free if one.parameter.nuisance])
    settings = runs.model_record(stand_in.problems) | asked | {"recorded": recorded}
    settings["priors"] = {}  # they follow each study's data
    settings |= {name: {k: float(v) for k, v in one.items()} for name, one in vars(stated).items()}
    settings |= {
        "design": None if design is None else list(design.sources),
        "design_in_words": designs.sentences(),
        "truths": pilot and [pilot.source],
    }
    run = runs.run_record((source or study).table, source or study, seed, {})
    run["warnings"] += pilot.warnings(population) if pilot else []
    run |= {"simulated": True, "settings": settings}
    run["n_simulations"] = sum(part.record["n_simulations"] for part in parts)
    description = (
        "Each study was fitted hierarchically, with the priors that a fit of its data would have. "
        f"What follows describes the fit of the last one. {parts[-1].record['description']}"
    )
    run = with_method(run, plan.method, "recover", description)
    return PlanningResult(run, population=population, **tables)


def _designs(
    model: Model,
    source: Study | None,
    people: Sequence[int],
    trials: Sequence[int],
    between: Sequence[str],
    pilot: Pilot | None,
) -> tuple[Generated | Resampled, list[Size]]:
    """And the sizes, from the smallest. A design gives those that were not asked for."""
    designs: Generated | Resampled
    if source is None:
        if not people:
            raise UsageError(f"Say how many people a study has, as in {option('people', 30)}.")
        designs = Generated.of(model, between, pilot.levels if pilot else {})
    elif between:
        raise UsageError(
            f"The design shows which columns are constant within people. Drop {option('between')}."
        )
    else:
        designs = Resampled.of(source, shortened=bool(trials))
        if trials and trials[-1] > designs.median_trials:
            raise UsageError(
                f"The design's median participant has {designs.median_trials:,} trials, fewer than "
                f"the {trials[-1]:,} asked for. Ask for fewer, or drop {option('design')} to "
                "generate them."
            )
        people, trials = people or [len(designs.rows)], trials or [designs.median_trials]
    if (total := people[-1] * trials[-1]) > MOST_TRIALS:
        raise UsageError(f"A study cannot have {total:,} trials; the limit is {MOST_TRIALS:,}.")
    return designs, list(itertools.starmap(Size, itertools.product(people, trials)))


def _stand_in(
    plan: Plan, size: Size, typical: dict[str, float], streams: Streams
) -> tuple[Study, Hierarchy]:
    try:
        study = plan.unanswered(size, streams)
        return study, plan.stand_in(study, typical, streams)
    except (DataError, FitError, UsageError) as error:
        raise UsageError(
            f"`fit` would refuse a study of {size.people:,} people with {size.trials:,} trials. "
            f"{error}"
        ) from error
