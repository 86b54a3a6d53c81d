"""How probability judgments depart from the rules of probability."""

from collections.abc import Mapping

import numpy as np

IDENTITIES = {
    "Z1": "A + B - AandB - AorB",
    "Z2": "A + notAandB - B - AandnotB",
    "Z3": "A + notAandB - AorB",
    "Z4": "B + AandnotB - AorB",
    "Z5": "AandnotB + AandB - A",
    "Z6": "notAandB + AandB - B",
    "Z7": "AandnotB + notAandB + AandB - AorB",
    "Z8": "AandnotB + notAandB + AandB + AandB - A - B",
    "Z9": "AgB*B - BgA*A",
    "Z10": "AgB*B + AgnotB*notB - A",
    "Z11": "BgA*A + BgnotA*notA - B",
    "Z12": "BgA*A + AgnotB*notB - A",
    "Z13": "AgB*B + BgnotA*notA - B",
    "Z14": "AgnotB*notB + B - BgnotA*notA - A",
    "Z15": "AandB - AgB*B",
    "Z16": "AandB - BgA*A",
    "Z17": "AandB - A + AgnotB*notB",
    "Z18": "AandB - B + BgnotA*notA",
}
"""Sums that probability theory makes zero (Costello and Watts). `AgB` is A given B."""


def terms_of(identity: str) -> list[str]:
    """The judgments that an identity needs."""
    return sorted({term for part in IDENTITIES[identity].split()[::2] for term in part.split("*")})


def identity_value(identity: str, judged: Mapping[str, np.ndarray]) -> np.ndarray:
    """One identity, from mean judgments by term. The arrays may have any common shape."""
    parts = ["+", *IDENTITIES[identity].split()]
    products = ([judged[term] for term in part.split("*")] for part in parts[1::2])
    signs = (1 if sign == "+" else -1 for sign in parts[::2])
    return np.sum([s * np.prod(p, axis=0) for s, p in zip(signs, products, strict=True)], axis=0)


def identities(judged: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Every one of the `IDENTITIES` whose terms were all judged.

    Parameters
    ----------
    judged : mapping of str to ndarray
        Mean judgments by term, such as "A" or "AandnotB", in any common shape.

    Returns
    -------
    dict of str to ndarray
        By name, from "Z1" to "Z18". Coherent judgments give 0.
    """
    possible = (name for name in IDENTITIES if judged.keys() >= set(terms_of(name)))
    return {name: identity_value(name, judged) for name in possible}


def fallacy_rate(narrower: np.ndarray, wider: np.ndarray) -> np.ndarray:
    """The share of comparisons where the narrower event is judged likelier. A tie is no fallacy.

    Parameters
    ----------
    narrower, wider : ndarray, (..., comparisons)
        A conjunction is narrower than its constituent, and a constituent than its disjunction.

    Returns
    -------
    ndarray, (...)
    """
    return np.mean(narrower > wider, axis=-1)


def subadditivity(parts: np.ndarray, whole: np.ndarray | float = 1.0) -> np.ndarray:
    """By how much the judgments of exclusive events exceed that of their union.

    Parameters
    ----------
    parts : ndarray, (..., events)
    whole : ndarray or float, default 1
        The judgment of the union.

    Returns
    -------
    ndarray, (...)
    """
    return parts.sum(axis=-1) - whole
