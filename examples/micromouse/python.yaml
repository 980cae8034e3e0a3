format: 1
id: micromouse
title: Micromouse
points: 20
starter: python/starter
solution: python/solution
slip_costs: 25%
roles: {mouse: {class: Mouse}}
mazes:
  contest:
    - {name: small, generate: loops, size: 6x6, count: 3}
    - mazes/practice.txt  # in the format of contest archives, whose files can be listed here
    - {generate: loops, size: 16x16, count: 2, hidden: true}
items:
  mouse:
    title: The mouse
    points: 20
    defaults: {kind: referee, file: referee.py, role: mouse, mazes: contest}
    checks:
      explores: {title: It finds the goal, judge: explores, points: 8}
      races: {title: Its fast run is the shortest, judge: races, points: 12, needs: explores}
