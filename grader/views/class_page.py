"""The instructor's page: how the class did, what went wrong, and who needs a look."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from urllib.parse import quote

from grader.model.files import file_stem
from grader.model.flags import AWAITING, FLAGS
from grader.model.results import Results, Summary
from grader.views.page import page
from grader.views.summary import summaries_of

_BINS = 10
Bar = tuple[str, float, object]  # its label, length from 0 to 1, and figure


def _feedback_link(student: Summary) -> str:
    return f"feedback/{quote(file_stem(student['id']))}.html"


def class_page(
    results: Results,
    link: Callable[[Summary], str] = _feedback_link,
    similar: tuple[str, str] = ("similar/index.html", "similar/pair-{}.html"),
) -> Iterator[str]:
    """`similar` has the address of the list of pairs, and of the pair of any rank."""
    header, students = results.header, summaries_of(results)
    scores = [one["score"] for one in students if one["score"] is not None]
    mistakes: dict[str, list[str]] = defaultdict(list)
    flagged: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for student in students:
        for mistake in student["mistakes"]:
            mistakes[mistake].append(student["id"])
        for flag, reason in student["open_flags"].items():
            flagged[FLAGS.get(flag, flag)].append((student["id"], reason))
    waiting = [one for one in students if AWAITING in one["flags"]]
    yield page(
        "class.html",
        "class.js",
        header=header,
        students=students,
        links={one["id"]: link(one) for one in students},
        averages=scores and (statistics.median(scores), statistics.fmean(scores)),
        distribution=_distribution(scores, header["max_score"]),
        waiting=waiting,
        unmarked=Counter(i for one in waiting for i, got in one["scores"].items() if got is None),
        flagged=sorted(flagged.items()),
        mistakes=sorted(mistakes.items(), key=lambda pair: (-len(pair[1]), pair[0])),
        pairs=results.pairs,
        similar=similar,
        rates=_pass_rates(students),
        test_rates=_test_rates(students),
        sections=any("section" in one["identity"] for one in students),
    )


def _pass_rates(students: list[Summary]) -> list[Bar]:
    run: Counter[str] = Counter()
    for names, count in Counter(one["checks"] for one in students).items():
        run.update(dict.fromkeys(names.split(), count))
    failed = Counter(name for one in students for name in one["failed"])
    return [_rate(name, 1 - failed[name] / count) for name, count in run.items()]


def _rate(name: str, rate: float) -> Bar:
    return name, rate, f"{rate:.0%}"


def _test_rates(students: list[Summary]) -> dict[str, list[Bar]]:
    """Return, for each check that has tests, how many of those who came to each have passed it."""
    verdicts: dict[str, dict[str, Counter[bool]]] = defaultdict(lambda: defaultdict(Counter))
    for student in students:
        for check, tests in student["tests"].items():
            for name, passed in tests.items():
                verdicts[check][name][passed] += 1
    return {
        check: [_rate(name, count[True] / count.total()) for name, count in tests.items()]
        for check, tests in verdicts.items()
    }


def _distribution(scores: list[float], most: float) -> list[Bar]:
    bins = (round(score * _BINS / most, 6) if most else _BINS for score in scores)
    counts = Counter(min(int(at), _BINS) for at in bins)
    tallest = max(counts.values(), default=1)
    labels = [f"{at * most / _BINS:g} to under {(at + 1) * most / _BINS:g}" for at in range(_BINS)]
    labels.append(f"{most}{' or more' if max(scores, default=0) > most else ''}")
    return [(labels[at], counts[at] / tallest, counts[at]) for at in range(_BINS, -1, -1)]
