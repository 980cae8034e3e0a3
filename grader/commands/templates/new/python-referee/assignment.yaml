format: 1
id: guess
title: Guess the number
points: 10
language: python
starter: starter    # what students are given
solution: solution  # never handed out
slip_costs: 25%     # of an item, at most, for each small edit that it needs
roles: {player: {class: Guesser}}
items:
  search:
    title: Binary search
    points: 10
    checks:
      finds: {kind: referee, file: referee.py, role: player, points: 10}
