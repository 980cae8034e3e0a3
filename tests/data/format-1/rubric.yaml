format: 1
extends: maze-pset
mazes: {own: [tee.yaml, {generate: tree, size: 4x4}, {generate: tree, size: 3x3, hidden: true}]}
late: {deadline: 2026-10-05 23:59, timezone: UTC, per_day: 10%, times: {right-hand: 2026-10-01 12:00}}
items:
  factory: null
  dig: null
  tremaux: null
  wall_follower:
    points: 100
    checks:
      rule: {points: 87, mazes: [own, turns]}
      trees: {points: 13, mazes: own}
      example2: null
      loops: null
      independent: null
