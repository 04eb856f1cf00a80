"""The method in words, with its tables filled from the catalogue. `make docs` writes it to docs/method.md."""

from jinja2 import Environment, PackageLoader, select_autoescape

from stclib import catalogue
from stclib.formula.names import CLASS_NAMES, FACTORS

TEMPLATES = Environment(
    loader=PackageLoader("stclib.views"),
    autoescape=select_autoescape(["html"]),
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)

RECONSTRUCTED = (
    "The entropy factor E and the position factor P are reconstructed from Li and Qu's prose. Their equations, "
    "tables and data were not available, so no score here is the paper's."
)


def method_markdown() -> str:
    factors = {name: record for name, record in (FACTORS | CLASS_NAMES).items() if record.formula}
    return TEMPLATES.get_template("method.md").render(vars(catalogue), FACTORS=factors, reconstructed=RECONSTRUCTED)


if __name__ == "__main__":
    print(f"# The method\n\n{method_markdown()}", end="")
