"""Work as people really hand it in."""

import io
import json
import sys
import tarfile

import pytest
from support import (
    SAMPLES,
    check,
    edited,
    files_of,
    grade,
    in_visit,
    run,
    said,
    solution,
    write,
    zipped,
)

from grader.model.text import decode


def notebook(*cells):
    listed = [
        {"cell_type": "code", "source": cell.splitlines(True), "outputs": []} for cell in cells
    ]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Mazes"}, *listed]})


def tarred(files, mode="w:gz"):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode=mode) as archive:
        for name, content in files.items():
            data = content.encode() if isinstance(content, str) else content
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def test_other_suffixes_and_notebooks_are_read_with_a_note(tmp_path):
    maze, improved, follower = solution().values()
    cells = "%matplotlib inline\n!pip install x", "%%bash\nls -l", "oops (", f"%%time\n{follower}"
    files = {"enchanted_maze.py.txt": maze, "improved_solver.pyw": improved}
    result = check(write(tmp_path, files | {"hw.ipynb": notebook(*cells)}))
    assert result["score"] == 100
    assert "enchanted_maze.py.txt was read as enchanted_maze.py." in result["notes"]
    broken = in_visit("undefined_name")["wall_follower.py"]
    write(tmp_path, {"hw.ipynb": notebook("x = 1", broken)})
    assert (
        "hw.ipynb, cell 3, line 12: `undefined_name` raised"
        in run("check", tmp_path, status=1).stdout
    )


def test_files_that_were_not_read_are_named_when_work_is_missing(tmp_path):
    files = solution()
    files["follower.docx"] = files.pop("wall_follower.py")
    result = check(write(tmp_path, files))
    assert result["flags"] == ["unread-files"] and "follower.docx" in said(result)


@pytest.mark.slow
def test_tars_and_archives_that_cannot_be_read(tmp_path):
    starter = files_of(SAMPLES.parent.parent / "reference/maze-pset/starter")
    students = {
        "a.tar.gz": tarred(solution()),
        "b.tar": tarred({"hw.zip": zipped(solution())}, "w"),
        "c.TXZ": tarred(solution(), "w:xz"),
        "cut.tar": tarred(solution(), "w")[:1700],
        "huge.tar.gz": tarred(solution() | {"zeros": bytes(101 << 20)}),
        "rar.rar": "Rar!",
        "sealed.zip": zipped(starter | {"real.7z": "7z"}),
    }
    write(tmp_path, {"class.tar.bz2": tarred(students, "w:bz2")})
    results = grade(tmp_path / "class.tar.bz2", tmp_path / "out")
    assert {id: result["score"] for id, result in results.items()} == {
        **dict.fromkeys("abc", 100),
        **dict.fromkeys(("cut", "huge", "rar", "sealed")),
    }
    assert "limit of 100 MB" in said(results["huge"])


@pytest.mark.parametrize(
    "text", ["1+" * 9000 + "1\n", "\u2588\u2588\u2588.. S  \u2588\n" * 40, "#\u2713\nS.E"], ids=len
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_text_that_is_not_prose(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_a_coding_line_is_honoured(tmp_path):
    files = in_visit("assert ord(имя) == 0x44F")
    source = f"# coding: koi8-r\n{files['wall_follower.py']}имя = 'я'\n"
    assert (
        check(write(tmp_path, files | {"wall_follower.py": source.encode("koi8-r")}))["score"]
        == 100
    )


@pytest.mark.parametrize(
    "text", ["é", "id\n7\n", "name\nZoë Müller\n", "S.E", "x = 1  # it\u2019s ½ €\n" * 40]
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_text_in_any_usual_encoding(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python has them")
@pytest.mark.parametrize(
    "line", ['name = f"{room.has_wall("x") if 0 else 1}"', "from itertools import batched"]
)
def test_code_for_a_newer_python_is_flagged_and_explained(tmp_path, line):
    result = check(write(tmp_path, in_visit(line)))
    assert "newer-python" in result["flags"]
    assert "wall_follower.py:12 has" in said(result) and "needs Python 3.12" in said(result)


def test_an_ordinary_slip_in_an_f_string_is_not_called_newer(tmp_path):
    assert check(write(tmp_path, in_visit('name = f"{room" + "x"')))["flags"] == []


def test_bulk_that_nothing_uses_is_not_parsed_and_too_much_is_refused(tmp_path):
    bulk = {f"data{n}.py": f"x{n} = [" + "(1,2)," * 40_000 + "]" for n in range(8)}
    assert check(write(tmp_path, solution() | bulk))["score"] == 100
    write(
        tmp_path, edited("wall_follower.py", "from maze", "import data0, data1, data2\nfrom maze")
    )
    assert "uses over 512 KB" in run("check", tmp_path, status=2).stdout
