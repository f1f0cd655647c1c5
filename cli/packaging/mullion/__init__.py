"""Finds the `mullion` program that this package has installed."""

from importlib import metadata
from pathlib import Path


def find_program() -> Path:
    """The installer records where it put the program, which differs from scheme to scheme."""
    package = Path(__file__).parent
    places = [package.parent / "bin/mullion"]  # `pip install --target` moves it after recording
    for found in metadata.distributions(name="mullion", path=[str(package.parent)]):
        places += [Path(str(f.locate())) for f in found.files or [] if f.name == "mullion"]
    for place in places:
        if place.is_file():
            return place.resolve()
    raise FileNotFoundError("the mullion program is missing; install the package again")
