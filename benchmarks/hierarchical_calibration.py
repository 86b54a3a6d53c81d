"""Coverage of a hierarchical fit's intervals, over simulated studies with a known population.

    python benchmarks/hierarchical_calibration.py CASE [STUDIES] [FIRST] [SEPARATE] [PEOPLE]

Each study has 16 people by default, with half to one and a half times the case's number of trials.
One parameter differs between two conditions, by an amount that varies between people. Another has a
slope on a covariate, and a true zero on a group. In a misspecified case, the conditions do not
differ, and people do what the fitted model cannot. The first SEPARATE studies are also fitted one
person at a time. As a control, classical intervals are found from people's true values:
where those miss too often, the studies were an unlucky sample.
"""

import sys
import time
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy import special, stats

import abcfit
from abcfit.tasks.study import Study

EFFECT, EFFECT_SD, SLOPE = 0.3, 0.15, 0.2
RUNNING = {"workers": 1, "progress": False}


@dataclass(frozen=True)
class Case:
    model: str
    method: str
    trials: int
    population: dict
    """Each parameter's typical value, and its SD on the link scale."""
    by_condition: str
    by_covariate: str
    shares: tuple = ()
    settings: dict = field(default_factory=dict)
    generator: str = ""
    """The model that makes the data, if it is not the one that is fitted."""


RESPONDING = {"nondecision": (0.3, 0.15), "lapse": (0.02, 0.4), "pace_sd": (0.1, 0.3)}
DDM = {"drift": (1.8, 0.3), "threshold": (1.3, 0.2), "start": (0.48, 0.15), "drift_sd": (0.9, 0.3)}
ABS = {"discriminability": (1.1, 0.3), "proposal_sd": (0.8, 0.3), "threshold": (4.5, 0.25)}
ABS |= {"rate": (30, 0.25), "criterion": (0.05, 0.1)}
SAMPLER = {"n_samples": (8, 0.4), "prior_count": (0.7, 0.4), "response_noise": (0.04, 0.3)}
SAMPLER |= {"lapse": (0.03, 0.4), "round_to_5": (0.5, 0.5)}
# The simulated people do not differ in these, and the fits fix them.
PLAIN = {"repetition": 0, "nondecision_range": 0.1}
CHOICE = {"shares": ("start", "lapse"), "settings": PLAIN}
CASES = {
    "ddm-abc": Case("ddm", "abc", 200, DDM | RESPONDING, "threshold", "drift", **CHOICE),
    "ddm-mcmc": Case("ddm", "mcmc", 200, DDM | RESPONDING, "threshold", "drift", **CHOICE),
    "abs-choice": Case(
        "abs-choice", "abc", 200, ABS | RESPONDING, "rate", "discriminability", ("lapse",),
        PLAIN | {"had_feedback": 1},
    ),
    "bayesian-sampler": Case(
        "bayesian-sampler", "abc", 120, SAMPLER, "n_samples", "prior_count",
        ("lapse", "round_to_5"),
        {"concentration": 2, "base_rate": 0.5, "fifty_fifty": 0, "round_to_10": 0}
        | {"negation_slip": 0, "response_bias": 0},
    ),
    "delta-rule": Case(
        "delta-rule", "mcmc", 200,
        {"learning_rate": (0.1, 0.4), "sigma": (0.5, 0.3), "persistence": (0.4, 0.4)},
        "learning_rate", "sigma", ("learning_rate", "persistence"),
    ),
    "misspecified": Case(
        "ddm", "abc", 200, ABS | RESPONDING, "threshold", "drift", ("lapse",),
        PLAIN, generator="abs-choice",
    ),
}  # fmt: skip
# The whole default model, with people who differ in all of its terms.
REPEATING = {"repetition": (0.05, 0.1)}
SPREAD = REPEATING | {"nondecision_range": (0.1, 0.3)}
for name, terms in {"ddm-abc": SPREAD, "ddm-mcmc": SPREAD, "abs-choice": REPEATING}.items():
    plain = CASES[name]
    settings = {key: value for key, value in plain.settings.items() if key not in PLAIN}
    CASES[f"{name}-whole"] = replace(plain, population=plain.population | terms, settings=settings)
UNLINKED = ("criterion", "repetition")


def inverse(case, name, linear):
    if name in UNLINKED:
        return linear
    return special.expit(linear) if name in case.shares else np.exp(linear)


def centre(case, name):
    typical = case.population[name][0]
    if name in UNLINKED:
        return typical
    return special.logit(typical) if name in case.shares else np.log(typical)


def simulated_study(case, rng, people=16):
    """The table, and each person's true values."""
    model = abcfit.model(case.generator or case.model).set(**case.settings)
    counts = (case.trials * rng.uniform(0.5, 1.5, people)).astype(int)
    age = rng.standard_normal(people)
    age -= np.average(age, weights=counts)
    design = pd.concat(
        model.task.generate(count, model.settings, rng).assign(
            participant=f"p{n:02}", load=np.resize(np.repeat(["high", "low"], 20), count)
        )
        for n, count in enumerate(counts)
    )
    model = model.vary(**{} if case.generator else {case.by_condition: "load"})
    table = abcfit.simulate(model, design=abcfit.read(design), rng=rng)
    table = table.drop(columns="confidence", errors="ignore").assign(load=design["load"].values)
    study, truths = Study.of(abcfit.read(table), model), {}
    for n, participant in enumerate(study.table.participants):
        linear = {k: rng.normal(centre(case, k), sd) for k, (_, sd) in case.population.items()}
        if not case.generator:
            linear[case.by_covariate] += SLOPE * age[n]
            mean, effect = linear.pop(case.by_condition), rng.normal(EFFECT, EFFECT_SD)
            for level, sign in ("high", 1), ("low", -1):
                linear[f"{case.by_condition}[{level}]"] = mean + sign * effect / 2
        truth = {k: inverse(case, k.partition("[")[0], value) for k, value in linear.items()}
        problem = study.problem(participant)
        for free in problem.free:
            value = truth.setdefault(free.name, free.parameter.default)
            if free.parameter.range.integer:
                truth[free.name] = max(round(value), free.parameter.range.low)
        responses = problem.simulate(np.array([[truth[one.name] for one in problem.free]]), rng)
        for role in problem.trials.responses:
            table.loc[table["participant"] == participant, role] = responses[role][0]
        truths[participant] = truth
    person = np.repeat(np.arange(people), counts)
    return table.assign(age=age[person], group=np.array(["a", "b"])[person % 2]), truths


def true_quantities(case):
    varied, regressed = case.by_condition, case.by_covariate
    nulls = {f"contrast {regressed}: a - b": 0}
    if case.generator:
        return nulls | {f"contrast {varied}: high - low": 0, f"slope {regressed}: age": 0}
    truth = {f"slope {regressed}: age": SLOPE, f"sd {varied}: high - low": EFFECT_SD}
    for name, (typical, sd) in case.population.items():
        if name == varied:
            high, low = inverse(case, name, centre(case, name) + np.array([1, -1]) * EFFECT / 2)
            truth |= {f"typical {name}[high]": high, f"contrast {name}: high - low": high - low}
            truth[f"sd {name}[high]"] = np.hypot(sd, EFFECT_SD / 2)
        else:
            truth[f"typical {name}{'[a]' if name == regressed else ''}"] = typical
            truth[f"sd {name}"] = sd
    return truth | nulls


def control(case, table, truths):
    """Rows like the fit's, from classical intervals on the true values."""
    people, name = table.groupby("participant")[["age", "group"]].first(), case.by_covariate
    linear = np.log([truths[participant][name] for participant in people.index])
    terms = np.column_stack([np.ones(len(people)), people["age"], people["group"] == "a"])
    slopes, [squares], *_ = np.linalg.lstsq(terms, linear)
    freedom = len(people) - len(slopes)
    sds = np.sqrt(squares / freedom * np.diag(np.linalg.inv(terms.T @ terms)))
    scores = dict(zip(["slope", "a - b"], (slopes[1:] - [SLOPE, 0]) / sds[1:], strict=True))
    rows = [(f"control {k}", stats.t.sf(t, freedom), t) for k, t in scores.items()]
    high = np.log([one[f"{case.by_condition}[high]"] for one in truths.values()])
    ratio = high.std(ddof=1) / true_quantities(case)[f"sd {case.by_condition}[high]"]
    rank = stats.chi2.sf((len(high) - 1) * ratio**2, len(high) - 1)
    return [*rows, ("control sd[high]", rank, stats.norm.isf(rank))]


def errors(result, truths):
    rows = result.estimates.itertuples()
    return [
        (row.parameter, row.estimate - truths[row.participant].get(row.parameter, np.nan))
        for row in rows
    ]


def main(name, studies=100, first=0, separate=0, people=16):
    case, rows, notes, pooled, alone = CASES[name], [], [], [], []
    model = abcfit.model(case.model).set(**case.settings).vary(**{case.by_condition: "load"})
    for seed in range(first, first + studies):
        table, truths = simulated_study(case, np.random.default_rng(seed), people)
        data, start = abcfit.read(table), time.process_time()
        regressed = model.regress(**{case.by_covariate: "age + group"})
        result = abcfit.fit(data, regressed, case.method, hierarchical=True, rng=seed, **RUNNING)
        group = result.run["group"]
        doubts = [one["code"] for one in group["findings"] if one["severity"] != "good"]
        notes.append((time.process_time() - start, " ".join(sorted(set(doubts))) or "good"))
        for quantity, truth in true_quantities(case).items():
            draws = result.group_draws[quantity]
            rows.append((quantity, np.mean(draws < truth), (draws.median() - truth) / draws.std()))
        if not case.generator:
            rows += control(case, table, truths)
        if seed < first + separate:
            pooled += errors(result, truths)
            alone += errors(abcfit.fit(data, model, case.method, rng=seed, **RUNNING), truths)
        if (done := seed - first + 1) % 25 == 0 or done == studies:
            print(f"{name}: {done} simulated studies")
            summarise(rows, notes, pooled, alone)


def summarise(rows, notes, pooled, alone):
    table = pd.DataFrame(rows, columns=["quantity", "rank", "bias in SDs"])
    table["90% covers"] = table["rank"].between(0.05, 0.95)
    table["95% excludes"] = ~table["rank"].between(0.025, 0.975)
    table = table.drop(columns="rank")
    print(table.groupby("quantity").mean().round(2).to_string())
    print(table.groupby(table["quantity"].str.split().str[0])["90% covers"].mean().round(3))
    notes = pd.DataFrame(notes, columns=["CPU seconds", "doubts"])
    print(notes.groupby("doubts")["CPU seconds"].agg(["size", "median"]).round(1))
    if alone:
        both = {"pooled": pd.DataFrame(pooled), "separate": pd.DataFrame(alone)}
        rmse = {k: (own[1] ** 2).groupby(own[0]).mean() ** 0.5 for k, own in both.items()}
        print("People's RMSE", pd.DataFrame(rmse).round(3), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
