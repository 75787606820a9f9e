class Cache:
    def __init__(self, size: int):
        self._size, self._pairs = size, []

    def get(self, key: int) -> int:
        for known, value in self._pairs:
            if known == key:
                self.put(key, value)
                return value
        return -1

    def put(self, key: int, value: int) -> None:
        others = [pair for pair in self._pairs if pair[0] != key]
        self._pairs = [*others, (key, value)][-self._size :]
