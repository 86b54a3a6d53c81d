"""A run is a list of independent *jobs*, such as one participant's fit, and how to work it off."""

from .execution import Execution, Folder
from .identity import identity_of
from .job import Job, Part, joined

__all__ = ["Execution", "Folder", "Job", "Part", "identity_of", "joined"]
