def crack(lock):
    raise NotImplementedError
