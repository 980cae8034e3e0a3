format: 1
overrides:
  - student: 8
    score: 10
    out_of: 40
    author: TA
    reason: Shown in the lab
    submission: nothing
    time: '2026-12-25T20:13:14.627710+00:00'
    absent: true
