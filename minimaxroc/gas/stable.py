def voted(pool, samples, stream, size):
    raise NotImplementedError
