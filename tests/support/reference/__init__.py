"""Plain versions of the tuned simulators: their specifications, and the tests' oracles."""

import numba

# Not cached on disk, where a change to `mc3` would not reach the functions that call it.
kernel = numba.njit(error_model="numpy", fastmath={"contract", "nsz"}, nogil=True)
