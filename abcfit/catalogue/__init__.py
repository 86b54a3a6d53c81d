"""The built-in models, and those in users' files, by name."""

from difflib import get_close_matches

from abcfit.core.errors import UsageError
from abcfit.core.model import Model
from abcfit.define.files import IN_A_FILE, model_in_file

from . import abs_choice, anchoring, estimates, forecasting, judgments, rival_choices

_FAMILIES = (abs_choice, rival_choices, estimates, anchoring, judgments, forecasting)
_MODELS = {entry.name: entry for family in _FAMILIES for entry in family.MODELS}


def models() -> list[Model]:
    """List the built-in models.

    Returns
    -------
    list of Model

    Examples
    --------
    >>> names = [model.name for model in abcfit.models()]
    """
    return list(_MODELS.values())


def model(name: str) -> Model:
    """Get a model by its name.

    Parameters
    ----------
    name : str
        One of `models`, such as "abs-choice:direct"; or "my_file.py:name", which runs that file.

    Returns
    -------
    Model

    Raises
    ------
    UsageError
        If there is no such model.

    Examples
    --------
    >>> abcfit.model("ddm").set(drift=2)
    """
    if match := IN_A_FILE.fullmatch(name.strip()):
        return model_in_file(match[1], match[2])
    if (key := name.strip().lower()) not in _MODELS:
        guess = "".join(f" Did you mean {g}?" for g in get_close_matches(key, _MODELS, 1))
        raise UsageError(f"There is no model {name!r}.{guess} `abcfit models` lists them.")
    return _MODELS[key]
