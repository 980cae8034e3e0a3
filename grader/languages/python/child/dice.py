"""Makes chance repeatable: `random`, NumPy, and whatever draws its seed from the system."""

import os
import random
import sys
from typing import Any

_global = vars(random)["_inst"]
_seed_plainly = random.Random.seed
_seed_directly = super(random.Random, _global).seed


def replace_entropy(source: random.Random) -> None:
    """Have all that would come from the system come from this generator."""

    def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
        _seed_plainly(generator, source.getrandbits(64) if a is None else a, version)

    vars(os).update(urandom=source.randbytes)
    vars(random).update(_urandom=source.randbytes, seed=seed.__get__(_global))
    random.Random.seed = seed  # type: ignore[method-assign,assignment]


def seed_everything(seed: int) -> None:
    """Seed the global generators. One that is imported later draws from the source above."""
    _seed_directly(seed)
    _global.gauss_next = None
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(seed)
