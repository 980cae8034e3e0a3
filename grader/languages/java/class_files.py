"""Points a class's uses of chance, the clock, `exit` and the pipe at `Surroundings`."""

import struct

_OURS = b"mazegrader/Surroundings"
# Each has a static method of the same name and type in Surroundings.
_CALLS = {
    (b"java/lang/Math", b"random", b"()D"),
    (b"java/lang/StrictMath", b"random", b"()D"),
    (b"java/util/Collections", b"shuffle", b"(Ljava/util/List;)V"),
    (b"java/util/UUID", b"randomUUID", b"()Ljava/util/UUID;"),
    (b"java/lang/System", b"currentTimeMillis", b"()J"),
    (b"java/lang/System", b"nanoTime", b"()J"),
    (b"java/lang/System", b"exit", b"(I)V"),
    (b"java/lang/Thread", b"sleep", b"(J)V"),
    (
        b"java/util/concurrent/ThreadLocalRandom",
        b"current",
        b"()Ljava/util/concurrent/ThreadLocalRandom;",
    ),
}
# For `new Random()` there is `newRandom()`, and so on.
_UNSEEDED = {b"java/util/Random", b"java/util/SplittableRandom", b"java/security/SecureRandom"}
_PIPE = {(b"java/io/FileDescriptor", b"in"), (b"java/io/FileDescriptor", b"out")}
_ENDING = {(b"java/lang/Runtime", name, b"(I)V") for name in (b"exit", b"halt")}

# The constant pool, as in section 4.4 of the JVM specification
_TEXT, _LONG, _DOUBLE, _CLASS, _FIELD, _METHOD, _NAME_AND_TYPE, _HANDLE = 1, 5, 6, 7, 9, 10, 12, 15
_SIZES = {5: 8, 6: 8, 7: 2, 8: 2, 15: 3, 16: 2, 19: 2, 20: 2}  # after the tag; the others take 4
_NEW, _DUP, _INVOKE_VIRTUAL, _INVOKE_SPECIAL, _INVOKE_STATIC = 0xBB, 0x59, 0xB6, 0xB7, 0xB8
_HANDLE_STATIC, _HANDLE_NEW = 6, 8


def seeded(code: bytes) -> bytes:
    """Return the class file with those calls redirected."""
    pool, rest = _read_pool(code)

    def add(tag: int, *numbers: int) -> int:
        pool.append(struct.pack(f">B{len(numbers)}H", tag, *numbers))
        return len(pool) - 1

    def add_text(text: bytes) -> int:
        pool.append(struct.pack(">BH", _TEXT, len(text)) + text)
        return len(pool) - 1

    def links(number: int) -> tuple[int, ...]:
        return struct.unpack_from(f">{len(pool[number]) // 2}H", pool[number], 1)

    ours = add(_CLASS, add_text(_OURS))
    for number in [at for at, entry in enumerate(pool) if entry and entry[0] in (_FIELD, _METHOD)]:
        owner, signature = links(number)
        call = tuple(pool[at][3:] for at in (*links(owner), *links(signature)))
        if call in _CALLS:
            pool[number] = struct.pack(">BHH", _METHOD, ours, signature)
        elif call[:2] in _PIPE:
            pool[number] = struct.pack(">BHH", _FIELD, ours, signature)
        elif call in _ENDING:
            static = add(_NAME_AND_TYPE, add_text(b"exit"), add_text(b"(Ljava/lang/Runtime;I)V"))
            exit = add(_METHOD, ours, static)
            theirs = struct.pack(">BH", _INVOKE_VIRTUAL, number)
            rest = rest.replace(theirs, struct.pack(">BH", _INVOKE_STATIC, exit))
        elif call[0] in _UNSEEDED and call[1:] == (b"<init>", b"()V"):
            name, type = b"new" + call[0].rpartition(b"/")[2], b"()L%s;" % call[0]
            factory = add(_METHOD, ours, add(_NAME_AND_TYPE, add_text(name), add_text(type)))
            creation = struct.pack(">BHBBH", _NEW, owner, _DUP, _INVOKE_SPECIAL, number)
            # Padded with no-ops, so that no offset in the code moves.
            rest = rest.replace(creation, struct.pack(">BH4x", _INVOKE_STATIC, factory))
            reference = struct.pack(">BBH", _HANDLE, _HANDLE_NEW, number)  # as in `Random::new`
            if reference in pool:
                pool[pool.index(reference)] = struct.pack(">BBH", _HANDLE, _HANDLE_STATIC, factory)
    return code[:8] + struct.pack(">H", len(pool)) + b"".join(pool) + rest


def _read_pool(code: bytes) -> tuple[list[bytes], bytes]:
    """Return the constants, each at its own number, and all that follows them."""
    pool, at, count = [b""], 10, int.from_bytes(code[8:10], "big")
    while len(pool) < count:
        tag = code[at]
        size = (
            2 + int.from_bytes(code[at + 1 : at + 3], "big") if tag == _TEXT else _SIZES.get(tag, 4)
        )
        pool += [code[at : at + 1 + size], b""][: 2 if tag in (_LONG, _DOUBLE) else 1]
        at += 1 + size
    return pool, code[at:]
