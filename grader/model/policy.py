"""What a language asks of the sandbox."""

from dataclasses import dataclass

WORKING_FOLDER = "up", "up", "work"  # within the scratch folder, with room for files above it


@dataclass(frozen=True)
class Policy:
    """What a child runs, and all that it may use. Shared libraries can always be read.

    A child is either a `command`, which speaks the protocol on its standard streams, or a fork of
    a process in which the module `resident` has been loaded once with `setup`. A command with
    `scratch` starts in `WORKING_FOLDER`, and `{scratch}` in its words stands for that path.
    """

    memory_mb: float
    command: tuple[str, ...] = ()
    readable: tuple[str, ...] = ()  # files, and folders with all that is in them
    runnable: tuple[
        str, ...
    ] = ()  # likewise, the programs that it may start, if it has `processes`
    unreadable: tuple[str, ...] = ()  # names to leave out of those folders
    scratch: bool = False  # whether it gets a folder of bounded size to write in
    processes: bool = (
        False  # whether it may start a few, which keep its guards and share its limits
    )
    opens_libraries: bool = False  # which import their parts only when those are used
    resident: str = ""
    setup: object = None
    dump_starts: tuple[bytes, ...] = ()  # of the stack that it writes when asked, or in a crash

    @property
    def opens_files(self) -> bool:
        """Whether it cannot work without opening files, so that confining it takes Landlock."""
        return bool(self.command or self.scratch or self.opens_libraries)
