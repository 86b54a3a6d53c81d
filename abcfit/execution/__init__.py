"""A run is a list of independent *units*, such as one participant's fit, and how to work it off."""

from .execution import Execution, Folder
from .identity import identity_of
from .job import Part, Unit, joined

__all__ = ["Execution", "Folder", "Part", "Unit", "identity_of", "joined"]
