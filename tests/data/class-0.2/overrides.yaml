format: 1
overrides:
  - {student: never-turns-back, item: wall_follower, score: 15, author: TA, reason: Half}
  - student: sealed
    score: 12
    out_of: 70
    author: TA
    reason: Opened by hand
    submission: e3b0c44298fc
    time: '2026-12-30T05:31:56.370612+00:00'
