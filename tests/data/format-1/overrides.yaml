format: 1
overrides:
  - student: right-hand
    score: 80
    author: TA
    reason: An example
    submission: 8a85da5e76fb
