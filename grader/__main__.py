"""`python -m grader` is the `maze-grader` command."""

import sys

from grader.commands.main import main

if __name__ == "__main__":
    sys.exit(main())
