format: 1
id: stack
title: Stack
points: 10
language: java
starter: starter    # what students are given
solution: solution  # never handed out
slip_costs: 25%     # of an item, at most, for each small edit that it needs
# To use a JUnit of your own in place of Debian's, add: libraries: [lib/*.jar]
items:
  stack:
    title: Stack
    points: 10
    checks:
      public: {kind: junit, file: StackTest.java, points: 6}
      secret: {kind: junit, file: SecretTest.java, hidden: true, points: 3}
      rules: {kind: rules, forbid_imports: [java.util.Stack, ArrayDeque], points: 1, needs: public}
