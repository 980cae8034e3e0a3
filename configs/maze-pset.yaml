format: 1
id: maze-pset
title: Mazes
points: 100
slip_costs: 25%  # of an item, at most, for each small edit that it needs

given: ../reference/maze-pset/given
starter: ../reference/maze-pset/starter
solution: ../reference/maze-pset/solution
samples: ../submissions/maze-pset.yaml

limits:
  cpu_seconds: 1.5
  wall_seconds: 5
  item_cpu_seconds: 30
  item_wall_seconds: 60
  memory_mb: 256

roles:
  factory: {class: EnchantedMaze, base: Maze, methods: create_room, words: enchant}
  dig: {class: EnchantedMaze, base: Maze, methods: dig}
  wall_follower:
    class: WallFollower
    base: MazeSolver
    methods: visit
    words: [wall, follow, left, hand]
  tremaux:
    class: ImprovedSolver
    base: MazeSolver
    methods: visit
    words: [tremaux, improved, mark]

mazes:
  example1: mazes/example1.yaml
  example2: mazes/example2.yaml
  example3: mazes/example3.yaml

  # Tiny mazes on which most mistakes show, whatever the order of breaking ties.
  turns:
    - {name: bend, dig: N E exit}
    - {name: fork, dig: N (E) W exit}
    - {name: fork-south, dig: S (W) E exit}
    - {name: side-door, dig: E (E) N exit}
    - {name: dead-end, dig: W (S) W exit}
    - {name: cross-north, dig: N (W) (N) E exit}
    - {name: cross-east, dig: E (N) (E) S exit}
    - {name: cross-south, dig: S (E) (S) W exit}
    - {name: cross-west, dig: W (S) (W) N exit}
  # With no exit, no lucky tie-break gets round the loop.
  closed:
    - {name: lasso, dig: N N E S W, solvable: false}
    - {name: lasso-tail, dig: W W S (S) E N, solvable: false}
    - {name: two-loops, dig: N N E S W W N E, solvable: false}
    - {name: courtyard, dig: E N E E S (W (N) (S) W) S W W N, solvable: false}
    - {generate: loops, size: 4x4, exit: none}
    # So large that keys such as 10 * x + y, or two numbers run together, collide.
    - name: great-hall
      solvable: false
      dig: >
        N (E*12) N (E*12) N (E*12) N (E*12) N (E*12) N (E*12) N (E*12) N (E*12) N (E*12) N (E*12)
        N (E*12) N (E*12) N E (S*12) E (S*12) E*8 (S*12) E (S*12) E S*12
    - {generate: loops, size: 4x4, exit: none, count: 2, hidden: true}

  short-corridors:
    - {generate: corridor, size: 6x4}
    - {generate: corridor, size: 5x5, hidden: true}
  long-corridor: {name: long-corridor, generate: corridor, size: 34x30}
  trees:
    - {generate: tree, size: 4x4, count: 2, start: [corridor, junction]}
    # Each pair of side doors is a trap for a guess, and a hand on the wall passes them all.
    - {name: long-comb, dig: E (N) (S) E (N) (S) E (N) (S) E (N) (S) E (N) (S) E (N) (S) E exit}
    - {name: long-comb-south, dig: S (E) (W) S (E) (W) S (E) (W) S (E) (W) S (E) (W) S (E) (W) S exit}
    - {generate: tree, size: 5x4, count: 4, hidden: true,
       start: [dead-end, corridor, junction, crossing]}
  combs:
    - {name: comb, dig: N (W) (E) N (W) (E) N (W) (E) N exit}
    - {generate: tree, size: 4x4, hidden: true}
  closed-trees:
    - {name: closed-comb, dig: N (W) (E) N (W) (E) N, solvable: false}
    - {generate: tree, size: 4x3, exit: none}
    - {generate: tree, size: 4x3, exit: none, hidden: true}
  loops:
    - {generate: loops, size: 5x4, count: 2, start: [dead-end, junction]}
    - {generate: loops, size: 5x5, count: 3, start: [dead-end, junction, crossing], hidden: true}
  # Loops in which a hand on the wall finds the exit, whatever the first heading.
  wall-loops:
    - {generate: loops, size: 4x4, exit: wall}
    - {name: ring-of-doors, dig: N (W) N (W) N (W) (N) E (N) E (N) E (N) (E) S (E) S (E) (W*3) S exit}
    - {name: ring-of-doors-west, dig: W (S) W (S) W (S) (W) N (W) N (W) N (W) (N) E (N) E (N) (S*3) E exit}
    - {generate: loops, size: 5x4, count: 3, exit: wall, hidden: true,
       start: [dead-end, corridor, junction]}
  # Loops in which it never does.
  islands:
    - {name: island, dig: E N E E S (W exit) S W W N}
    - {generate: loops, size: 5x5, exit: island}
    - {generate: loops, size: 5x5, exit: island, count: 2, hidden: true}
  halls:
    - {generate: hall, size: 4x4, start: junction, exit: island}
    - {generate: hall, size: 5x4, count: 2, start: [junction, crossing], hidden: true}

items:
  factory:
    title: The factory method
    points: 15
    defaults: {role: factory, kind: factory, rooms: [[1, 2], [-3, 0], [0, -1]], hidden_rooms: 3}
    checks:
      first_room:
        title: The first room is enchanted
        points: 4
        aspect: first
        hint:
          rooms that are not enchanted: Maze() makes its first room by calling create_room(0, 0).
      returned:
        title: create_room returns an enchanted room at (x, y)
        points: 4
        aspect: returned
        hint:
          rooms that are not enchanted: &build Build EnchantedRoom(x, y), add it, and return it.
          no room returned: *build
      added:
        title: create_room adds the room to the maze
        points: 3
        aspect: added
      examples:
        title: The examples are enchanted
        points: 4
        aspect: examples
        examples: {make_example1: example1, make_example2: example2, make_example3: example3}

  dig:
    title: Digging
    points: 25
    defaults: {role: dig, kind: dig, hidden_digs: 6, within: 2}
    checks:
      directions:
        title: Digs in all four directions
        points: 4
        aspect: position
        digs: N N E E S W
        hint:
          wrong coordinates: Each direction has a dx and a dy. Work out by hand where east and north lead.
      negative:
        title: Digs to negative coordinates
        points: 2
        aspect: position
        digs: W W S S E N
        within: -2
      walls:
        title: Opens both sides of the wall, and no other
        points: 5
        aspect: walls
        digs: N N E (S) E S W W (S) (E) N
        hint:
          a wall left standing: &far The far side of the wall is direction.inverse() of the other room.
          another wall changed: *far
      existing:
        title: Returns an existing room itself
        points: 4
        aspect: existing
        digs: N E S W N (S) (E) S E (N)
        hint:
          a new room where one exists: get_room(x, y) gives the room that is there, or None.
      duplicates:
        title: Never makes two rooms at one place
        points: 3
        aspect: duplicates
        digs: E N W S E (W) (N) W N (E)
      factory:
        title: Makes rooms through create_room
        points: 4
        aspect: factory
        digs: N E E S S W
      example1:
        title: Digs example 1
        points: 3
        aspect: everything
        digs: N N E (S) E S S exit W W

  wall_follower:
    title: The wall follower
    points: 30
    defaults: {role: wall_follower, algorithm: left-hand, cap: 2 per passage, bumps: 3}
    checks:
      rule:
        title: Keeps its left hand on the wall
        points: 12
        kind: keeps-rule
        mazes: [turns, example1, trees, wall-loops]
        hint:
          the left-hand rule broken: &order Try left of your heading, then ahead, right and back.
          the right hand on the wall: *order
          ahead tried before left: *order
          moves made at random: *order
          the heading not updated: The way that you go is your new heading.
      example2:
        title: Keeps the rule where the exit is on an island
        points: 5
        kind: keeps-rule
        mazes: [example2, islands]
      trees:
        title: Solves mazes without loops
        points: 5
        kind: arrives
        mazes: [turns, trees]
      loops:
        title: Solves example 1 and other mazes with loops
        points: 5
        kind: arrives
        mazes: [example1, wall-loops]
      independent:
        title: A second solver is not disturbed by the first
        points: 3
        kind: independent
        mazes: combs
        lead: 3
        needs: trees

  tremaux:
    title: Trémaux's rule
    points: 30
    defaults: {role: tremaux, algorithm: tremaux, cap: 3 per passage, bumps: 3}
    checks:
      rule:
        title: Turns back, or takes the fewest marks
        points: 8
        kind: keeps-rule
        mazes: [turns, closed, trees, loops, islands, halls]
        hint:
          marks on rooms instead of passages:
            A passage has the same marks from both ends, and gets one each time that you walk it.
      twice:
        title: Walks no passage more than twice
        points: 5
        kind: at-most-twice
        mazes: [turns, closed, trees, loops, islands, halls]
      # Worth nothing itself: it keeps a random walk from arriving by luck in the checks below.
      progress:
        title: Keeps going along a corridor
        points: 0
        kind: arrives
        mazes: short-corridors
      trees:
        title: Solves mazes without loops
        points: 1
        kind: arrives
        mazes: [turns, trees]
        needs: progress
      examples:
        title: Solves examples 1 and 2
        points: 1
        kind: arrives
        mazes: [example1, example2]
        cap: 6 per passage  # both start with two doors, which a right solver may take for corridor
        needs: progress
      loops:
        title: Solves mazes with loops
        points: 3
        kind: arrives
        mazes: [loops, islands]
        needs: progress
      islands:
        title: Finds an exit on an island
        points: 3
        kind: arrives
        mazes: islands
        needs: progress
      halls:
        title: Solves open halls
        points: 2
        kind: arrives
        mazes: halls
        needs: progress
      corridor:
        title: Solves a corridor of 1,020 rooms
        points: 1
        kind: arrives
        mazes: long-corridor
        needs: progress
      no_exit:
        title: With no exit, visits every room and returns
        points: 4
        kind: explores
        mazes: closed
        needs: progress
      independent:
        title: A second solver is not disturbed by the first
        points: 2
        kind: independent
        mazes: closed-trees
        lead: 2
        needs: islands
      example3:
        title: Solves example 3 within the step limit
        points: 0
        kind: step-limit
        mazes: example3
        steps: 250
        run_on: 1500
        gate: 100%  # of the item is lost if this check fails
