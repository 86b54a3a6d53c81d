"""`recover`: simulate participants whose model and values are known, and see what a fit finds."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from abcfit.comparison.candidates import Models, by_label, labelled, method_for
from abcfit.core.dry_run import require_independence
from abcfit.core.errors import FitError, UsageError
from abcfit.core.keywords import explaining_keywords
from abcfit.core.model import Model, as_table, require_one_task
from abcfit.core.rng import Streams
from abcfit.datasets import TrialTable
from abcfit.datasets.options import several
from abcfit.execution import Execution, Folder, Job, Part, identity_of, runs
from abcfit.inference.group.hierarchy import FEWEST_PEOPLE
from abcfit.inference.method import Method
from abcfit.inference.registry import with_method
from abcfit.messages import option
from abcfit.parameters import Range

from .attempts import Dataset, attempt, tabulate
from .designs import Binder, Templates
from .joint import JointBinder
from .result import RecoveryResult
from .studies.population import Assumptions
from .studies.result import PlanningResult
from .studies.run import plan_studies
from .truths import People, Saved

MOST_DATASETS = 10_000


@explaining_keywords
def recover(
    models: Models,
    *,
    design: TrialTable | Mapping[str, TrialTable] | None = None,
    trials: int | Sequence[int] | None = None,
    datasets: int = 100,
    method: Method | str | None = None,
    truths: Saved | Sequence[Saved] | None = None,
    measures: str | Sequence[str] = (),
    hierarchical: bool = False,
    people: int | Sequence[int] | None = None,
    effects: Mapping[str, float] | None = None,
    typical: Mapping[str, float] | None = None,
    sd: Mapping[str, float] | None = None,
    between: str | Sequence[str] = (),
    rng: Any = None,
    workers: int | None = None,
    progress: bool = True,
    scheduler: Any = None,
    out: Folder | None = None,
) -> RecoveryResult | PlanningResult:
    """Simulate participants with known values, and analyse them as `fit` or `compare` would.

    Parameters
    ----------
    models : Model, list of them, or dict of them by label
        With several, each data set is also compared among them all.
    design : TrialTable, or dict of them by task, optional
        The trials to simulate. By default they are generated.
    trials : int or list of int, optional
        How many to generate, or to take from the start of `design`; for each task, if several.
    datasets : int
        How many participants to simulate for each model and number of trials, or how many studies
        of each size.
    method : Method or str, optional
        As in `fit`, or for several models as in `compare`.
    truths : result, path, or list of them, optional
        Fits or comparisons whose estimates are the true values. By default, the priors give them.
        For whole studies, one hierarchical fit, which gives the population.
    measures : str or list of str
        Optional measures to record, such as "confidence", where the design has no responses.
    hierarchical : bool
        Simulate whole studies and fit each hierarchically, to find their power and coverage.
    people : int or list of int, optional
        How many a study has. By default, as many as `design`.
    effects : dict, optional
        True contrasts and slopes, as a fit's ``group`` reports them, by "PARAMETER" or
        "PARAMETER:TERM". The others are 0.
    typical, sd : dict, optional
        The median person's values, and the SDs between people on the link scale. "PARAMETER:TERM"
        names an effect's SD.
    between : str or list of str
        Generated columns that have one value for each person, such as a group.
    rng, workers, progress, scheduler, out
        As in `fit`, which also raises the same errors.

    Returns
    -------
    RecoveryResult, or PlanningResult if `hierarchical`
        A data set that cannot be fitted is listed in `datasets`; the others go on.

    Examples
    --------
    >>> abcfit.recover(abcfit.model("ddm"), trials=[200, 800], method="amortized", rng=1).recovery
    >>> model = abcfit.model("ddm").vary(threshold="instruction")
    >>> sizes = {"people": [15, 30], "trials": 200}
    >>> abcfit.recover(model, hierarchical=True, effects={"threshold": 0.3}, **sizes)
    """
    candidates = _candidates(models, hierarchical)
    count = int(Range(2, MOST_DATASETS, integer=True).check("datasets", datasets))
    counts, sizes = _counts("trials", trials, 2), _counts("people", people, FEWEST_PEOPLE)
    design = None if design is None else as_table(design)
    if design is None and not counts:
        raise UsageError("Give a design, a number of trials, or both.")
    measures, between = list(several(measures)), list(several(between))
    if hierarchical:
        stated = Assumptions(typical or {}, effects or {}, sd or {})
        with Execution(workers, progress, scheduler, out) as execution:
            result = plan_studies(
                *candidates.values(),
                execution=execution,
                seed=execution.seed(rng),
                design=design,
                people=sizes,
                trials=counts,
                datasets=count,
                method=method,
                stated=stated,
                between=between,
                truths=truths,
                measures=measures,
            )
            return execution.finish(result)
    of_studies = {"people": sizes, "between": between, "effect": effects, "typical": typical}
    if given := [name for name, value in (of_studies | {"sd": sd}).items() if value]:
        raise UsageError(f"{option(given[0])} is for whole studies. Add {option('hierarchical')}.")

    known = None if truths is None else People.of(truths)
    method = method_for(candidates, method, [*measures, *(design.roles if design else ())])
    if len(candidates) > 1 and not method.gives_bayes_factor:
        raise UsageError("A recovery chooses among models by the Bayes factor, so do not skip it.")
    with Execution(workers, progress, scheduler, out) as execution:
        streams = Streams(execution.seed(rng))
        is_joint = any(len(model.parts) > 1 for model in candidates.values())
        binder = (JointBinder if is_joint else Binder)(candidates, method, measures, streams)
        designs = binder.generated(counts) if design is None else binder.given(design, counts)
        templates = [_as_fitted(own, method) for own in designs.templates]

        planned = [one for own in templates for one in _plan(own, count, known, streams)]
        problems = {label: [own[label] for own in templates] for label in candidates}
        values = np.concatenate([dataset.truth for dataset in planned]).astype(np.float32)
        asked = {"datasets": count, "trials": counts, "measures": measures, "truths": values}
        execution.begin(lambda: identity_of("recover", design, problems, method, **asked))
        jobs = [Job(dataset.name, partial(attempt, method, dataset)) for dataset in planned]
        outcomes = execution.run(jobs, streams.seed, method.progress_unit)
        parts = [outcome for outcome in outcomes if isinstance(outcome, Part)]
        if not parts:
            raise FitError(f"None of the simulated data sets could be fitted. {outcomes[0]}")

        longest = designs.templates[-1]
        first = next(iter(longest.values()))
        records = {k: runs.model_record([own[k] for own in designs.templates]) for k in candidates}
        settings = {"models": records} if len(records) > 1 else next(iter(records.values()))
        settings |= {
            "design": None if design is None else list(design.sources),
            "participant": None if design is None else first.trials.participant,
            "trials": counts,
            "datasets": count,
            "measures": measures,
            "recorded": list(first.trials.responses),
            "truths": known and known.sources,
        }
        run = runs.run_record(designs.study.table, designs.study, streams.seed, {})
        run["data"]["information"] += designs.notes
        run["warnings"] += designs.warnings + (known.notes(templates[-1]) if known else [])
        simulations = sum(part.record["n_simulations"] for part in parts)
        if method.shared_simulations:  # every data set has counted them
            simulations = method.shared_simulations * len(templates) * len(candidates)
        run |= {"simulated": True, "settings": settings}
        run["n_simulations"] = simulations + len(planned)

        tables = tabulate(planned, outcomes, method.gives_posterior, known is None)
        return execution.finish(RecoveryResult(with_method(run, method, "recover"), **tables))


def _counts(name: str, given: int | Sequence[int] | None, fewest: int) -> list[int]:
    values = [] if given is None else np.ravel(given).tolist()
    return sorted({int(Range(fewest, integer=True).check(name, one)) for one in values})


def _candidates(models: Models, hierarchical: bool) -> dict[str, Model]:
    if len(candidates := by_label(models)) != 1:
        if hierarchical:
            raise UsageError(f"With {option('hierarchical')}, give one model.")
        candidates = labelled(candidates)
    if hierarchical:
        require_one_task(next(iter(candidates.values())), "yet be used to plan whole studies")
    if not hierarchical and any(model.shared for model in candidates.values()):
        raise UsageError(
            f"Each data set is one participant, who can share nothing. Drop {option('share')}."
        )
    return candidates


def _as_fitted(templates: Templates, method: Method) -> Templates:
    templates = {label: method.prepare(problem) for label, problem in templates.items()}
    if len(templates) == 1 and not any(problem.free for problem in templates.values()):
        raise UsageError("Every parameter is fixed, so there is nothing to recover.")
    for problem in templates.values():
        require_independence(problem)
    return templates


def _plan(
    templates: Templates, count: int, people: People | None, streams: Streams
) -> list[Dataset]:
    planned = []
    for label, template in templates.items():
        if people:
            values = people.values(template, label)
            values = streams.generator("people").permutation(values)[np.arange(count) % len(values)]
        else:  # every number of trials gets the same participants
            values = template.from_prior(count, streams.generator(label, "truths"))
        planned += [Dataset(templates, label, *one, not people) for one in enumerate(values, 1)]
    return planned
