"""Always tries the first code that agrees with every answer so far."""

from itertools import product


def marks(one, other):
    in_place = sum(one[at] == other[at] for at in range(4))
    anywhere = sum(min(one.count(digit), other.count(digit)) for digit in "123456")
    return in_place, anywhere - in_place


def crack(lock):
    possible = ["".join(digits) for digits in product("123456", repeat=4)]
    while len(possible) > 1:
        tried = possible[0]
        told = lock.try_code(tried)
        possible = [code for code in possible if marks(tried, code) == told]
    return possible[0]
