class Cache:
    def __init__(self, capacity):
        self.capacity, self.items = capacity, {}

    def get(self, key):
        return self.items.get(key, -1)

    def put(self, key, value):
        self.items.pop(key, None)
        self.items[key] = value
        if len(self.items) > self.capacity:
            del self.items[next(iter(self.items))]
