"""Student's t, the one distribution that every regression needs. scipy is loaded on first use."""

from typing import Any


def special() -> Any:
    import scipy.special

    return scipy.special


def t_below(t: Any, df: Any) -> Any:
    return special().stdtr(df, t)


def t_quantile(probability: Any, df: Any) -> Any:
    return special().stdtrit(df, probability)


def two_sided_p(t: Any, df: Any) -> Any:
    return 2 * t_below(-abs(t), df)


def critical_t(confidence: Any, df: Any) -> Any:
    return -t_quantile((1 - confidence) / 2, df)
