# Each submission, with the ids of its owners. An empty list leaves it out.
format: 1
matches:
  right-hand:
  - 7
