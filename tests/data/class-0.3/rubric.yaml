extends: maze-pset
late: {deadline: 2026-10-05 23:59, timezone: UTC, per_day: 10%, times: {right-hand: 2026-10-07 09:30}}
items:
  factory: null
  dig: null
  wall_follower: {points: 60}
  style: {title: Style, points: 10, manual: true, deductions: {long: {points: 2, text: Split this method.}}}
