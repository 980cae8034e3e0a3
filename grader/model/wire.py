"""Requests to a child, and the shapes of its answers."""

import json

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def encode_request(operation: str, *arguments: object) -> bytes:
    """Return a request, ready to be sent any number of times."""
    return f"{_encode([operation, *arguments])}\n".encode()


def has_shape(value: object, shape: object) -> bool:
    """Return whether plain data fits a shape.

    A shape is a type, None, `[shape]` for a list of any length, a tuple for a list of that
    length, a dict for those keys, or a set of alternatives (types, None, tuples or strings).
    """
    if isinstance(shape, type):
        return shape is object or (type(value) is shape)
    if isinstance(shape, list):
        if shape == [int]:  # the same, but fast
            return type(value) is list and {int}.issuperset(map(type, value))
        return type(value) is list and all(has_shape(part, shape[0]) for part in value)
    if isinstance(shape, tuple):
        return (
            type(value) is list and len(value) == len(shape) and all(map(has_shape, value, shape))
        )
    if isinstance(shape, dict):
        return type(value) is dict and all(
            key in value and has_shape(value[key], part) for key, part in shape.items()
        )
    if isinstance(shape, set | frozenset):
        return any(has_shape(value, option) for option in shape)
    return value == shape
