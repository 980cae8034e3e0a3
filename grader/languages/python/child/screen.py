"""Where a student's prints go."""

import io
import sys
from typing import Any


class Screen(io.RawIOBase):
    """Keeps the start of what is printed, and counts nothing else against the student."""

    pending = b""
    room = 0

    def connect(self) -> None:
        """Become the standard output and error, whatever an earlier run did to those."""
        sys.stdout = sys.stderr = io.TextIOWrapper(
            self, "utf-8", "backslashreplace", newline="\n", write_through=True
        )

    def clear(self, keep: int) -> None:
        """Forget what was printed, and keep so many bytes from now on."""
        self.pending, self.room = b"", keep

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if self.room > 0:
            self.pending += bytes(data[: self.room])
            self.room -= len(data)
        return len(data)

    def fileno(self) -> int:
        return 1  # the null device

    def close(self) -> None:
        """Stays open: a discarded wrapper would close it."""
