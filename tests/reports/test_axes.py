import numpy as np
import pytest
from matplotlib import pyplot

from abcfit import UsageError, load

from ..results.test_saved_examples import CURRENT
from ..support.fits import example_fit

FIT = example_fit(parameters=["rate", "threshold[a]", "threshold[b]"], conditions=["a", "b"])


def test_plots_draw_on_the_axes_that_they_are_given():
    figure, grid = pyplot.subplots(2, 3)
    assert list(FIT.plot_posterior(parameters="threshold", ax=grid)) == list(grid[0, :2])
    assert list(FIT.plot_posterior(parameters="rate", ax=grid[0, 2])) == [grid[0, 2]]
    assert list(FIT.plot_predictions(measures="accuracy", ax=grid[1])) == list(grid[1, :2])
    assert FIT.plot_pairs(parameters=["threshold[b]", "rate"], ax=grid[1, 2]) is grid[1, 2]

    titles = ["threshold[a]", "threshold[b]", "rate", "a\nAccuracy", "b\nAccuracy", ""]
    assert [axes.get_title() for axes in grid.flat] == titles
    assert [text.get_text() for text in grid[1, 2].texts][1:] == ["threshold[b]", "rate"]
    assert "prior" in [text.get_text() for text in grid[0, 0].legend().texts]
    assert pyplot.get_fignums() == [figure.number] and len(figure.axes) == 6


def test_a_new_figure_says_that_data_are_simulated():
    axes = example_fit(simulated=True).plot_predictions()
    assert isinstance(axes, np.ndarray) and axes[0].figure is pyplot.gcf()
    assert axes[0].figure.get_suptitle() == "Participant 007, simulated data"


def test_the_demos_figures_say_simulated_once():
    axes = example_fit(["simulated"], simulated=True).plot_predictions()
    assert axes[0].figure.get_suptitle() == "Simulated participant"


def test_too_few_axes_and_unknown_names_are_explained():
    with pytest.raises(UsageError, match="has 3 panels, but ax holds 1"):
        FIT.plot_posterior(ax=pyplot.gca())
    with pytest.raises(UsageError, match="There are accuracy, correct_rt, error_rt"):
        FIT.plot_predictions(measures="rt")


@pytest.mark.parametrize("name", ["fit-mle", "comparison-abc", "recovery"])
def test_every_figure_of_a_report_can_go_on_a_users_axes(name):
    result = load(CURRENT / name)
    for stem in list(result.outline().plots)[:4]:
        new = result.plot(stem)
        assert new[0].figure is pyplot.gcf()
        figure, given = pyplot.subplots(1, len(new) + 1)
        assert list(result.plot(stem, ax=given)) == list(given[:-1]) == figure.axes[:-1]
        assert pyplot.get_fignums() == [new[0].figure.number, figure.number]
        for ours, theirs in zip(new, given, strict=False):
            assert ours.get_title() == theirs.get_title()
            assert [line.get_xydata().tobytes() for line in ours.lines] == [
                line.get_xydata().tobytes() for line in theirs.lines
            ]
        assert not given[-1].has_data() and not figure.legends and not figure.get_suptitle()
        pyplot.close("all")


def test_the_end_of_a_stem_names_a_figure_unless_several_have_it():
    assert [axes.get_title() for axes in FIT.plot("posterior")] == list(FIT.estimates["parameter"])
    with pytest.raises(UsageError, match=r"001-a-posterior.*002-b-posterior"):
        example_fit("ab").plot("posterior")
