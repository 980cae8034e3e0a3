"""The floor: grades a whole class in this process, with no isolation and no reports."""

import sys
from pathlib import Path

import plain_checks

for folder in Path(sys.argv[1]).iterdir():
    sys.path.insert(0, str(folder))
    for check in plain_checks.CHECKS:
        plain_checks.run(check)
    del sys.path[0]
    plain_checks.walk.cache_clear()
    for module in plain_checks.FILES.values():
        del sys.modules[module]
