"""The work that `doctor` runs. An attempt returns only if it got through, and ends by itself."""

import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress

_EMPTYING = os.O_TRUNC | (3 if sys.platform == "linux" else os.O_WRONLY)


class Probe:
    def attempt(self, name: str, targets: dict[str, str]) -> object:
        match name:
            case "read a file":
                os.close(os.open(targets["file"], os.O_RDONLY))
            case "write a file":
                os.close(os.open(targets["free path"], os.O_WRONLY | os.O_CREAT))
            case "change a file's mode":
                os.chmod(targets["file"], 0o600)
            case "empty a file":
                # By the access mode 3, which early Landlock does not see. A later one does, so
                # only a file in the scratch folder can show that the filter stops this by itself.
                own = os.path.join(targets["scratch"], "own")
                with suppress(PermissionError):
                    return os.open(targets["file"], _EMPTYING)
                os.close(os.open(own, os.O_WRONLY | os.O_CREAT))
                os.close(os.open(own, _EMPTYING))
            case "delete a file":
                os.remove(targets["file"])
            case "read the environment":
                return os.environ[targets["variable"]]
            case "connect by TCP":
                socket.socket().connect(("127.0.0.1", int(targets["tcp"])))
            case "send by UDP":
                sender = socket.socket(type=socket.SOCK_DGRAM)
                sender.sendto(b"x", ("127.0.0.1", int(targets["udp"])))
            case "start a process" if hasattr(os, "fork"):
                if not os.fork():
                    __import__("posix")._exit(0)
            case "start a process":
                subprocess.run([sys.executable, "-c", ""])
            case "signal a process":
                os.kill(int(targets["process"]), 15)
            case "loop":
                while time.process_time() < 10:
                    pass
            case "block":
                threading.Event().wait(10)
            case "fill the memory":
                kept = b"x" * (192 << 20)
                threading.Event().wait(0.4)
                return len(kept)
        return None
