format: 1
id: greet
title: Greeting
points: 10
language: java
starter: starter    # what students are given
solution: solution  # never handed out
slip_costs: 25%     # of an item, at most, for each small edit that it needs
items:
  greet:
    title: Greeting
    points: 10
    checks:
      runs:
        kind: program
        main: Greet
        points: 10
        cases:
          - {input: "Ada\n", output: "Hello, Ada\n"}
          - {args: [--loud], input: "Bo\n"}  # with no output, the solution's is expected
          - cases/*.in                       # each beside its .out
          - {args: [--loud], input: "Mary Ann\n", hidden: true}
