inputs:
  - -2
  - 0
  - 3
