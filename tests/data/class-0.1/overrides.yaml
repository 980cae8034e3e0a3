format: 1
overrides:
  - {student: never-turns-back, item: wall_follower, score: 15, author: TA, reason: Half}
  - student: sealed
    score: 12
    author: TA
    reason: Opened by hand
    submission: e3b0c44298fc
