# A lighter rubric for the benchmark: 20 checks, and about 630 steps for a right submission.
format: 1
extends: maze-pset
mazes:
  trees: [{generate: tree, size: 7x7}, {generate: tree, size: 7x6, hidden: true}]
  loops: [{generate: loops, size: 6x6}, {generate: loops, size: 6x6, hidden: true}]
  islands: [{generate: loops, size: 7x6, exit: island}]
  wall-loops: [{generate: loops, size: 7x7, exit: wall}]
  closed: [{generate: loops, size: 7x6, exit: none}]
items:
  wall_follower:
    checks:
      rule: {mazes: [example1, trees, wall-loops]}
      example2: {mazes: example2}
      trees: {mazes: trees}
      independent: null
  tremaux:
    checks:
      rule: {mazes: [closed, trees, loops, islands, example2, example1, halls]}
      twice: null
      progress: null
      examples: null
      islands: null
      halls: null
      corridor: null
      independent: null
      trees: {mazes: trees, needs: []}
      loops: {mazes: [loops, islands, example2], needs: []}
      no_exit: {needs: []}
