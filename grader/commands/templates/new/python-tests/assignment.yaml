format: 1
id: stack
title: Stack
points: 10
starter: starter    # what students are given
solution: solution  # never handed out
slip_costs: 25%     # of an item, at most, for each small edit that it needs
items:
  stack:
    title: Stack
    points: 10
    checks:
      public: {kind: pytest, file: test_public.py, points: 6}
      secret: {kind: pytest, file: test_secret.py, hidden: true, points: 3}
      rules: {kind: rules, forbid_imports: [queue], points: 1, needs: public}
