"""The template of a debugging script, for each language."""

from grader.api import (
    Place,
)

OPENING = "Repeats one case with no grader and no sandbox. `play --debug` may replace this file."


def is_java(place: Place) -> bool:
    """Return whether the script for this work is to be in Java."""
    return place.file.endswith(".java")


def python_script(place: Place, body: str, pause_at: int | None) -> str:
    """Return a script with this body, which has the student's file as `yours`, and `pausing`."""
    return f'''"""{OPENING}

Run it with Python, and pdb opens inside your code at call PAUSE_AT:
n goes to the next line, p NAME shows a value, c carries on and q quits.
To use your editor's debugger and breakpoints instead, set PAUSE_AT to None.
"""

import pdb
import random
import runpy
import sys
from pathlib import Path

PAUSE_AT = {pause_at or 1}

file = Path(__file__).parent / {place.file!r}
sys.path.insert(0, str(file.parent))
yours = runpy.run_path(str(file))


class Debugger(pdb.Pdb):
    def set_quit(self):
        sys.exit()  # or the call would seem to have returned None


def pausing(function):
    calls = []

    def wrapper(*arguments):
        calls.append(arguments)
        if len(calls) == PAUSE_AT:
            return Debugger().runcall(function, *arguments)
        return function(*arguments)

    return wrapper


{body}'''


def java_program(package: str, body: str, wrong: int | None) -> str:
    """Return a Java program with this body, which calls `pauseAt` before each call of the work."""
    name, heading = (f"{package}.Replay", f"package {package};\n\n") if package else ("Replay", "")
    return f"""/* {OPENING}
 *
 * Put a breakpoint in `pause`, debug the class {name}, and step on into your own code.
 * With no editor, in the folder that holds your packages:
 *     javac -g -d build THIS_FILE
 *     jdb -classpath build {name}
 * and then type: stop in {name}.pause, run, step.
 */
{heading}class Replay {{
    static void pause() {{
        System.out.println("Your code is called next.");
    }}

    static void pauseAt(int call) {{
        if (call == {wrong or 1}) {{
            pause();
        }}
    }}

    public static void main(String[] arguments) {{
        {body}
    }}
}}
"""
