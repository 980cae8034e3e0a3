"""The commands and YAML in the manual, run as they are written."""

import re
import shutil

import pytest
from support import (
    ROOT,
    SAMPLES,
    files_of,
    install,
    only_linux,
    run,
    shell,
    solution,
    under,
    write,
    zipped,
)

from grader.model.flags import FLAGS

PAGES = {path.stem: path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}
BLOCK = re.compile(r"(?s)(?:`(\S+)`:\n\n)?```(\w+)\n(.*?)```")
# `review` serves until it is stopped; `check` and pytest give 1 for less than full marks.
SHELL = """
maze-grader() {
  if [ "$1" = review ]; then
    exec 3< <(exec maze-grader "$@")
    read -r address <&3
    kill $!
    cat <&3
    wait $!
  else command maze-grader "$@" || [ "$?$1" = 1check ]; fi
}
pytest() { command pytest "$@" || [ $? = 1 ]; }
"""
GRADEBOOK = """Student,ID,SIS Login ID,Section,Mazes (7)
"One, Student",4101,one@example.edu,A,
"Two, Student",4102,two@example.edu,B,
"""


def test_every_link_leads_somewhere_and_every_flag_is_listed():
    for path in PAGES.values():
        for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", path.read_text("utf-8")):
            target = path.parent / file if file else path
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8", "replace"))
            slugs = [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]
            assert anchor in ("", *slugs), f"{path.name}: {file}#{anchor}"
    reference = PAGES["reference"].read_text("utf-8")
    assert [flag for flag in FLAGS if f"| `{flag}` | {FLAGS[flag]} |" not in reference] == []


@only_linux
@pytest.mark.slow
@pytest.mark.parametrize("page", sorted(PAGES.keys() - {"measurements"}))
def test_the_page_works_as_written(page, installed, wheel, tmp_path):
    """The measurements take too long. In an `output` block, `...` stands for what is left out."""
    folder = tmp_path / "clone"
    if page == "students":
        run("init", folder)
        write(folder, files_of(SAMPLES / "never-turns-back") | {"mine.txt": "S.#\n#.E\n"})
    else:
        shutil.copytree(ROOT, folder, ignore=shutil.ignore_patterns(".*", "grades", "dist"))
        download = under("onestudent_4101_901_", solution())
        download |= under("twostudent_LATE_4102_902_", files_of(SAMPLES / "right-hand"))
        java = under("one/src/", solution("maze-pset-java"))
        files = {"download.zip": zipped(download), "last-term.zip": zipped(download)}
        files |= {"projects.zip": zipped(java | under("two/", solution("maze-pset-java")))}
        write(folder, files | under("projects/", java) | {"gradebook.csv": GRADEBOOK})
        write(folder / "dist", {wheel.name: wheel.read_bytes()})
    if page == "plugins":  # it installs one, which no other test is to have
        installed = install(tmp_path / "venv", wheel)
    if page in ("README", "plugins"):
        for sample in sorted((folder / "submissions/maze-pset").iterdir())[3:]:
            shutil.rmtree(sample)  # `verify` grades them all
    env = {"PATH": f"{installed}:/usr/bin:/bin", "BROWSER": "true"}
    for name, language, text in BLOCK.findall(PAGES[page].read_text("utf-8")):
        assert name or language != "yaml", "a YAML example needs a file name"
        if name:
            write(folder, {name: text})
        elif language == "sh":
            said = shell(["bash", "-ec", f"exec 2>&1{SHELL}{text}"], cwd=folder, env=env).stdout
        elif language == "output":
            parts = (re.escape(" ".join(part.split())) for part in text.split("..."))
            assert re.search(".*".join(parts), " ".join(said.split())), f"{text}\nis not in\n{said}"
    if page == "own-assignment":
        assert list((folder / "words-starter/.maze-grader").glob("*.whl"))
