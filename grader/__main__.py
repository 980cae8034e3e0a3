"""`python -m grader` is the `maze-grader` command."""

import sys

if __name__ == "__main__":
    # The working folder goes last, so that a student's `random.py` in it is never imported here.
    sys.path.append(sys.path.pop(0))
    from grader.commands.main import main

    sys.exit(main())
