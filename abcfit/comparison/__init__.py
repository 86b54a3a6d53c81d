"""`compare`: its run, its result and its report."""
