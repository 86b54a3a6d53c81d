"""Plain versions of the tuned kernels: their specifications, and the oracles of their tests."""
