"""How a statistic's name says which trials it is of."""


def in_condition(statistic: str, *labels: str) -> str:
    label = ", ".join(filter(None, labels))
    return f"{statistic} [{label}]" if label else statistic
