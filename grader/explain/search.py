"""The search for one or two edits that mend an item. Counts bound it, so it never varies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

from grader.model.code import Line
from grader.model.editing import CERTAIN, COMMON, Edit

MOST_EDITS = 2  # in one repair
# What each stage may spend, as `Bench.spent` counts it
_FOR_ONE_EDIT, _FOR_RANKING, _FOR_A_SECOND_EDIT = 2_400_000, 500_000, 900_000
_IN_ALL = 4_200_000
_MOST_FIRST_EDITS = 3  # that are kept, to be given a second
_MOST_RIVALS = 25  # edits on likelier lines that are tried once one edit has passed
_SURER = 0.35  # by how much likelier a rival's line must be, if its slip is rarer
_MOST_CUT_SHORT = 2  # edits that ran out of steps, and get another try with more

# "nearer": the case that failed now passes, or gets further.
# "raises": the edited line does, where nothing did before.
Verdict = Literal["passes", "nearer", "cut short", "fails", "raises"]


class Gain(NamedTuple):
    now_pass: int  # of the cases that failed
    breaks: bool = False  # one that passed


class Bench(Protocol):
    """One failing version of the work, on which edits are tried."""

    @property
    def edits(self) -> Sequence[Edit]:
        """The likeliest first."""

    @property
    def spent(self) -> int:
        """The nodes compiled and the steps run so far, each counted at about its microseconds."""

    def suspicion(self, edit: Edit) -> float:
        """Return how likely the edit's line is to hold the mistake."""

    def attempts(self, edits: Sequence[Edit], patient: bool = False) -> Iterator[Verdict]:
        """Yield how the item does with each edit, as far as its first failure."""

    def gains(self, edits: Sequence[Edit]) -> Iterator[Gain]:
        """Yield how the item's cases do with each edit."""

    def confirms(self, edit: Edit) -> bool:
        """Return whether an edit that passes is a repair: it is fair, and holds on more inputs."""

    def after(self, edit: Edit) -> "Bench | None":
        """Return the bench of the work with this edit made, if a case still fails there."""


@dataclass
class Search:
    repair: tuple[Edit, ...] = ()  # each is an edit of the work as the one before has left it
    gains: dict[Line, int] = field(default_factory=dict)  # the most cases that an edit there mends


def search(bench: Bench, most_edits: int) -> Search:
    """Try single edits. Failing that, keep one that makes more cases pass, and try a second."""
    verdicts: dict[Edit, Verdict] = {}
    if edit := _one_edit(bench, bench.edits, _FOR_ONE_EDIT, verdicts):
        return Search((edit,))
    found, ranked = Search(), _by_gain(bench, verdicts)
    for edit, gain in ranked:
        if gain.now_pass and not gain.breaks:
            found.gains.setdefault(edit.at, gain.now_pass)
    # An edit that raises an exception will do so beside another, and most edits are such.
    hopeless = {(edit.before, edit.after) for edit in verdicts if verdicts[edit] == "raises"}
    for first, _ in ranked[:_MOST_FIRST_EDITS] if most_edits > 1 else ():
        if bench.spent > _IN_ALL:
            break
        if not (further := bench.after(first)):
            continue
        edits = [edit for edit in further.edits if (edit.before, edit.after) not in hopeless]
        if last := _one_edit(further, edits, _FOR_A_SECOND_EDIT, {}):
            needless = last in bench.edits and bench.confirms(last)
            found.repair = (last,) if needless else (first, last)
            break
    return found


def _one_edit(
    bench: Bench, edits: Sequence[Edit], budget: int, verdicts: dict[Edit, Verdict]
) -> Edit | None:
    end, rivalled = min(bench.spent + budget, _IN_ALL), False
    for at, verdict in enumerate(bench.attempts(edits)):
        verdicts[edit := edits[at]] = verdict
        if verdict == "passes":
            rivals = [] if rivalled else _rivals(bench, edit, edits[at + 1 :])
            if repair := next(filter(bench.confirms, [*rivals, edit]), None):
                return repair
            rivalled = True
        if bench.spent > end:
            break
    slow = [edit for edit in verdicts if verdicts[edit] == "cut short"][:_MOST_CUT_SHORT]
    for edit in slow:
        if bench.spent > _IN_ALL:
            break
        if "passes" in bench.attempts([edit], patient=True) and bench.confirms(edit):
            return edit
    return None


def _rivals(bench: Bench, passing: Edit, untried: Sequence[Edit]) -> list[Edit]:
    """Return edits that pass too and are on likelier lines, the likeliest first."""
    likelier = [
        edit
        for edit in untried
        if passing.rarity > CERTAIN
        and bench.suspicion(edit)
        > bench.suspicion(passing) + _SURER * max(0, edit.rarity - passing.rarity)
        and edit.rarity <= passing.rarity + 1
    ][:_MOST_RIVALS]
    tried = zip(likelier, bench.attempts(likelier), strict=True)
    return sorted(
        (e for e, verdict in tried if verdict == "passes"), key=bench.suspicion, reverse=True
    )


def _by_gain(bench: Bench, verdicts: dict[Edit, Verdict]) -> list[tuple[Edit, Gain]]:
    """Return the edits that bring the work nearer to right, with their gains, the best first."""
    nearer = [edit for edit in verdicts if verdicts[edit] in ("nearer", "passes")]
    # Where the first failing case needs both edits, another case may need just one.
    others = [edit for edit in verdicts if verdicts[edit] == "fails" and edit.rarity <= COMMON]
    end, ranked = bench.spent + _FOR_RANKING, []
    for edit, gain in zip(edits := nearer + others, bench.gains(edits), strict=True):
        if gain.now_pass or verdicts[edit] == "nearer":
            ranked.append((edit, gain))
        if bench.spent > end:
            break

    def order(pair: tuple[Edit, Gain]) -> tuple[int, ...]:
        """One that passes every case, but was not confirmed, only fits the cases."""
        edit, (now_pass, breaks) = pair
        return verdicts[edit] == "passes", not now_pass, breaks, -now_pass

    return sorted(ranked, key=order)
