format: 1
id: path-lab
title: Finding a path
points: 100
slip_costs: 25%  # of an item, at most, for each small edit that it needs

given: ../reference/path-lab/given
starter: ../reference/path-lab/starter
solution: ../reference/path-lab/solution
samples: ../submissions/path-lab.yaml

limits:
  cpu_seconds: 1.5
  wall_seconds: 5
  item_cpu_seconds: 30
  item_wall_seconds: 60
  memory_mb: 256

roles:
  maze:
    class: Maze
    base: MazeBase
    methods: [find_entrance, is_exit, open_neighbor, mark_visited]
  path: {class: Path, methods: [add, remove_last, last, is_empty]}
  search: {function: search, words: [findpath, findroute, solvemaze]}
  maze_main: {function: maze_main}
  path_main: {function: path_main}
  solver_main: {function: solver_main}

mazes:
  trees:
    - name: bend
      drawing: |
        #####
        #S..#
        ###E#
        #####
    - name: blind-alleys
      drawing: |
        #######
        #.#.#.#
        #S....#
        #.#.#E#
        #######
    - name: blind-alleys-west
      drawing: |
        #######
        #E#.#.#
        #....S#
        #.#.#.#
        #######
    - {generate: tree, size: 4x4, start: junction}
    - {generate: tree, size: 5x4, count: 3, start: [dead-end, corridor, junction], hidden: true}
  loops:
    - name: pillar
      drawing: |
        #######
        #...###
        #.#S..#
        #...#E#
        #######
    - {generate: loops, size: 4x4}
    # So large that keys such as 10 * row + column collide.
    - {name: many-loops, generate: loops, size: 8x8, start: junction}
    - {generate: loops, size: 5x4, count: 2, start: [junction, crossing], hidden: true}
  # No outer wall, and an open cell wherever index -1 leads.
  edges:
    - name: corners
      drawing: |
        S.#E
        #.#.
        ....
    - name: top-edge
      drawing: |
        .#S
        .#.
        ...
        ##E
    - name: left-edge
      drawing: |
        S..#E
        .###.
        .....
    # With those above, the entrance and the exit are each in every corner and on every side.
    - {name: from-bottom-right, drawing: "E..\n#.#\n...\n#.S"}
    - {name: from-bottom-left, drawing: "..E.\n.#..\nS.#."}
    - {name: from-bottom, drawing: "...#\n.#.E\n#.S#"}
    - {name: from-top, drawing: "#S.\n.#.\n...\nE#."}
    - {name: from-left, drawing: "..#.\nS...\n#.E#"}
    - {name: from-right, drawing: "#..\nE#S\n..."}
    - {name: one-row, drawing: ".ES."}
    - {name: one-column, drawing: "S\n.\nE"}
    - {name: open-hall, generate: hall, size: 3x3, start: corridor}
    - {generate: hall, size: 3x3, start: corridor, hidden: true}
  no-route:
    - name: walled-off
      solvable: false
      drawing: |
        ######
        #S.#E#
        ######
    - name: sealed-hall
      solvable: false
      drawing: |
        ########
        #S...#E#
        #....###
        #....###
        #....###
        ########
    - {name: sealed-loops, generate: loops, size: 4x4, exit: none}
    - {generate: loops, size: 4x4, exit: none, hidden: true}
  long:
    - {name: long-corridor, generate: corridor, size: 24x22}
    - {generate: corridor, size: 6x5, hidden: true}

items:
  maze:
    title: The Maze class
    points: 30
    defaults: {role: maze, kind: grid-method, mazes: [trees, edges]}
    checks:
      entrance: {title: Finds the entrance, points: 5, method: find_entrance}
      exit: {title: Recognises the exit, points: 5, method: is_exit}
      neighbor:
        title: Finds an open neighbor
        points: 10
        method: open_neighbor
        hint:
          a neighbor missed: Try all four sides, and give up only after the last.
      visited: {title: Marks a cell visited, points: 5, method: mark_visited}
      main:
        title: maze_main prints the entrance and a neighbor
        points: 5
        kind: maze-main
        role: maze_main
        cap: 40 per cell

  path:
    title: The Path class
    points: 25
    defaults: {role: path, kind: path-method, changes: "++-+++--++++---+----", hidden_changes: 20}
    checks:
      grows: {title: add puts a cell on the end, points: 5, aspect: add}
      shrinks: {title: remove_last takes the last cell off, points: 6, aspect: remove_last}
      ends: {title: last and is_empty, points: 4, aspect: ends}
      text: {title: Prints its cells in order, points: 3, aspect: text}
      separate: {title: Each path has its own cells, points: 2, aspect: separate}
      main:
        title: path_main prints the path before and after
        points: 5
        kind: path-main
        role: path_main
        cells: 5
        removed: 2
        cap: 40 per cell

  search:
    title: The search
    points: 45
    defaults: {role: search, kind: search, cap: 40 per cell}
    checks:
      trees:
        title: Finds the route past blind alleys
        points: 10
        mazes: trees
        hint:
          the entrance left out: &ends The path holds the entrance, the exit and only the cells between them.
          the exit left out: *ends
          blind alleys left in the path: *ends
      loops: {title: Finds a route where there are loops, points: 10, mazes: loops}
      edges: {title: Stays inside a maze with no outer wall, points: 5, mazes: edges}
      no_route:
        title: Returns an empty path where there is no route
        points: 8
        mazes: no-route
        needs: trees
      long: {title: "Follows a corridor of over 1,000 cells", points: 5, mazes: long}
      main:
        title: solver_main prints the route
        points: 7
        kind: solver-main
        role: solver_main
        mazes: [trees, no-route]
