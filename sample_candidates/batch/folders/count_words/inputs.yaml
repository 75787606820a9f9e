entry: count_words
inputs: ["one two", "one  two"]
