"""The parsers to fuzz, and one trial of one: a damaged file must give a result or a `cprm.Error`."""

import pkgutil
import shutil
import warnings
from collections.abc import Callable
from contextlib import chdir
from importlib import import_module
from pathlib import Path
from random import Random
from typing import NamedTuple

from fuzz.mutations import damaged

import cprm

ROOT = Path(__file__).resolve().parents[2]
_TARGETS = {}


class Target(NamedTuple):
    samples: Callable[[], list[Path | str]]
    """Names sound files, which it may first write. The current folder holds `examples` and `stored`."""
    use: Callable[[Path], object]
    """Opens one such file and does with it what a user would."""


def target(samples):
    """Declare a function of a path as a target. `samples` is a list of paths, or gives one."""

    def declare(use):
        _TARGETS[use.__name__] = Target(samples if callable(samples) else lambda: samples, use)
        return use

    return declare


def targets():
    for module in pkgutil.iter_modules([str(Path(__file__).with_name("targets"))]):
        import_module(f"fuzz.targets.{module.name}")
    return _TARGETS


class Trials:
    """A target, set up in an empty folder. A trial's input follows from its number alone."""

    def __init__(self, name, folder):
        self.folder, (samples, self.use) = folder, targets()[name]
        shutil.copytree(ROOT / "examples", folder / "examples")
        shutil.copytree(ROOT / "tests" / "stored" / "v1", folder / "stored")
        with chdir(folder):
            self.samples = [(Path(path), Path(path).read_bytes()) for path in samples()]
            for path, _ in self.samples:
                self.use(path)

    def input(self, number):
        """A sample's path, its content, and that content damaged."""
        path, sound = self.samples[number % len(self.samples)]
        return path, sound, damaged(sound, Random(number))

    def run(self, number):
        """Whether the input was accepted. Anything else raised, even a numerical warning, is a fault."""
        path, sound, content = self.input(number)
        with chdir(self.folder), warnings.catch_warnings():
            warnings.simplefilter("error", RuntimeWarning)
            path.write_bytes(content)
            try:
                self.use(path)
            except cprm.Error:
                return False
            finally:
                path.write_bytes(sound)
        return True
