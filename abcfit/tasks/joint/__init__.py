"""Several tasks of the same people as one: a model, task, study and problem made of parts."""
