"""`recover`: its run, its result and its report."""
