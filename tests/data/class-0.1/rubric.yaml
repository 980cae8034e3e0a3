extends: maze-pset
late: {deadline: 2026-10-05 23:59, timezone: UTC, per_day: 10%, times: {right-hand: 2026-10-07 09:30, ties-left-first: 2026-10-01 09:30}}
items:
  factory: null
  dig: null
