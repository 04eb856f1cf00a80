"""Formulas for tests: the built-in schemes written out, and seeded random ones."""

from stclib import Settings
from stclib.formula.names import CLASS_NAMES, EXTREMES, FUNCTIONS, GLOBAL, NAMES, REDUCERS

_IDF, _LOG, _P = "log10(N/n + 0.01)", "log10(1 + tf)", "(1 + Ws + a*U)"
_X = " + ".join(
    f"(1 + {weight}) * tf_{zone} / (0.25 + 0.75 * L_{zone} / max(mean_L_{zone}, 1e-9))"
    for zone, weight in [(zone, f"{zone}_weight") for zone in ("title", "abstract", "first_paragraph")] + [("rest", 0)]
)
_Q, _SHARE = "(n_c/N_c + 0.1/N) / sum_c(n_c/N_c + 0.1/N)", "(tf_c/L_c) / sum_c(tf_c/L_c)"

# From counts alone, with no ready-made factor. The keys are the worked example's columns.
WRITTEN_OUT = {
    "tfidf": ("tf", _IDF),
    "itc": (_LOG, _IDF),
    "improved-itc": (f"{_LOG} * {_P}", f"{_IDF} * (1 + max_c(h(n_c/N_c)))"),
    "improved-itc:category": (f"{_P} * {_LOG}", f"{_IDF} * max_c(abs(n_c/N_c * log2(n_c/N_c)))"),
    "improved-itc:collection": (f"{_LOG} * {_P}", f"{_IDF} * h(n/N)"),
    "improved-itc:off": (f"{_LOG} * {_P}", _IDF),
    "contrast-itc": (f"{_LOG} * {_P}", f"sqrt({_IDF} * max(0, 1 - sum_c(h({_Q})) / log2(C)))"),
    "bm25f": (f"1 - 1.2 / (1.2 + {_X})", "ln(1 + (N - n + 0.5) / (n + 0.5))"),
    "tf-rf": (_LOG, "max_c(log2(2 + n_c / max(1, n - n_c)))"),
    "tf-igm": ("sqrt(tf)", "1 + 7 * max_c(n_c) / sum_c(rank_c * n_c)"),
    "tf-bdc": ("tf", f"1 + sum_c({_SHARE} * log2({_SHARE})) / log2(C)"),
}


def custom(local_formula, global_formula=None, **others):
    return Settings(scheme="custom", local_formula=local_formula, global_formula=global_formula, **others)


def random_formula(chance, side, depth, by_class=False):
    def part():
        return random_formula(chance, side, depth - 1, by_class)

    kind = chance.randrange(8) if depth else 0
    if kind == 0:
        names = [name for name in NAMES[side] if by_class or name not in CLASS_NAMES]
        return chance.choice([*names, "0", "1", "2.5", "1e30"])
    if kind == 1:
        return f"{chance.choice([name for name in FUNCTIONS if name not in EXTREMES | REDUCERS])}({part()})"
    if kind == 2:
        return f"{chance.choice(list(EXTREMES))}({part()}, {part()})"
    if kind == 3 and side == GLOBAL:
        inside = random_formula(chance, side, depth - 1, True)
        return f"{chance.choice(list(REDUCERS))}({chance.choice(list(CLASS_NAMES))} * {inside})"
    return chance.choice(["({} {} {})", "{} {} {}", "-{}{}{}"]).format(part(), chance.choice("+-*/^"), part())
