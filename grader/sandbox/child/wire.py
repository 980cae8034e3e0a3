"""The child's end of the pipe: one JSON value a line, as the architecture page describes."""

import _thread
import json
import os
from typing import Any

_decode = vars(json.JSONDecoder())["scan_once"]
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_LETTERS = {chr(code): f'["{chr(code)}"]\n'.encode() for code in range(ord("A"), ord("Z") + 1)}
_read, _write, leave = os.read, os.write, os._exit  # before student code can replace them


class Wire:
    def __init__(self, reading: int, writing: int) -> None:
        self.reading, self.writing = reading, writing
        self.requests = 0  # how many have come
        self._lock = _thread.allocate_lock()

    def receive(self) -> Any:
        """Return the next request. End the process if the grader has gone."""
        data = _read(self.reading, 256)  # small: a large buffer costs more than a step does
        self.requests += 1
        if data[-1:] != b"\n":
            parts = [data]
            while parts[-1][-1:] != b"\n":
                parts.append(_read(self.reading, 1 << 16) or leave(0))
            data = b"".join(parts)
        return _decode(data.decode(), 0)[0]

    def reply(self, value: object) -> None:
        """Answer the request."""
        if type(value) is str and value in _LETTERS:
            _write(self.writing, _LETTERS[value])  # so short that it cannot be split or mixed
        else:
            self._send(f"[{_encode(value)}]\n".encode())

    def tell(self, **event: object) -> None:
        """Send something other than the answer."""
        self._send(f"{_encode(event)}\n".encode())

    def _send(self, data: bytes) -> None:
        with self._lock:
            try:
                while data:
                    data = data[_write(self.writing, data) :]
            except OSError:
                leave(0)
