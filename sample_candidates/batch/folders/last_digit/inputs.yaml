entry: last_digit
inputs: [42, 7, -13]
