"""Mastermind. The student's function is handed a lock, whose secret stays in the grader."""

from grader.api import Failure


class Lock:
    def __init__(self, secret):
        self.secret = secret

    def try_code(self, code):
        """Return how many digits are in the right place, and how many more are in the secret."""
        if len(code) != 4 or not set(code) <= set("123456"):
            raise Failure(f"{code!r} is not four digits from 1 to 6.", "a code that cannot be")
        exact = [code[at] == self.secret[at] for at in range(4)].count(True)
        shared = sum(min(code.count(digit), self.secret.count(digit)) for digit in set(code))
        return exact, shared - exact


def cases(dice, hidden):
    if hidden:
        return ["".join(dice.choice("123456") for _ in range(4)) for _ in range(10)]
    return {"all-alike": "2222", "all-different": "4261", "two-pairs": "6556"}


def judge(secret, student):
    answer = student.call(student.hand_over(Lock(secret), cap=10))
    if answer != secret:
        raise Failure(f"crack returned {answer!r}, but the code was {secret!r}.", "a wrong code")
