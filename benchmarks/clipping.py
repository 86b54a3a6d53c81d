"""How often intervals cover the truth, by how the likelihood takes clipped estimates."""

import abcfit

MODEL = abcfit.model("log-odds").set(hazard=0.005)
METHOD = abcfit.MLE(bootstrap=400)
OPTIONS = {"rng": 1, "progress": False}


def main():
    quick = abcfit.MLE(bootstrap=0, check=False)
    people = abcfit.fit(abcfit.read("khaw2017"), MODEL, quick, **OPTIONS)
    studies = {
        "the default priors": {"trials": 100, "datasets": 200},
        "the estimates of khaw2017": {"trials": 1000, "datasets": 110, "truths": people},
    }
    for truths, study in studies.items():
        for clipping in ("censored", "face-value"):
            model = MODEL.set(sessions=10, clipping=clipping)
            found = abcfit.recover(model, method=METHOD, **study, **OPTIONS).recovery
            covered = (f"{row.parameter} {row.coverage_90:.1%}" for row in found.itertuples())
            print(f"From {truths}, {clipping}: {', '.join(covered)}")


if __name__ == "__main__":
    main()
