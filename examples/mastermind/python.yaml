format: 1
id: mastermind
title: Mastermind
points: 10
starter: python/starter
solution: python/solution
slip_costs: 25%
roles: {breaker: {function: crack}}
items:
  crack:
    title: Cracking the code
    points: 10
    checks:
      opens: {title: It finds the code in ten tries, kind: referee, file: referee.py, role: breaker, points: 10}
