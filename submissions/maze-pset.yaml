# What `maze-grader verify` demands of each sample in the folder of the same name.
# `items` gives scores before the gate; an item that is not named must have full marks.
# `band` is the sort of mistake, and `line` must be among the suspects.
format: 1
samples:
  # Right
  textbook: {score: 100}
  ties-west-first: {score: 100}
  ties-at-random: {score: 100, says: rests on random choices, flags: random-choices}
  ties-left-first:
    score: 70
    says: [You took 257 steps, Your algorithm is right, Another order]
    flags: correct-over-limit
  first-heading-south: {score: 100}
  marks-at-junctions: {score: 100}
  marks-on-passage-ends: {score: 100}
  untried-doors-and-stack: {score: 100}
  heading-from-last-room: {score: 100}
  bumps-into-walls: {score: 100}
  other-names: {score: 100, says: [its name is close, it is a MazeSolver]}
  stray-game: {score: 100, says: [plays a game, waits for input], flags: forgiven}

  # Another algorithm
  depth-first-search:
    {score: 92, items: {tremaux: 22}, band: other-algorithm, says: This is a depth-first search}
  least-visited-room:
    {score: 83, items: {tremaux: 13}, band: other-algorithm, says: least visited room}
  marks-on-rooms:
    {score: 83, items: {tremaux: 13}, band: other-algorithm, says: "Mark passages, not rooms"}
  never-turns-back:
    {score: 91.5, items: {tremaux: 21.5}, band: other-algorithm, says: do not turn back}
  right-hand:
    {score: 85, items: {wall_follower: 15}, band: other-algorithm, says: right hand on the wall}

  # No algorithm for the task
  wall-follower-as-tremaux:
    {score: 70, items: {tremaux: 2}, band: no-algorithm, says: [follows a wall, circling]}
  random-walk:
    {score: 70, items: {tremaux: 0}, band: no-algorithm, says: wanders at random, flags: random-choices}
  wanders-onward: {score: 70, items: {wall_follower: 0}, band: no-algorithm, says: wanders at random}

  # Slips
  marks-in-class-attribute:
    score: 98
    items: {tremaux: 28}
    band: slip
    line: improved_solver.py:14
    says: not in a class attribute
  marks-in-a-global:
    score: 98
    items: {tremaux: 28}
    band: slip
    line: improved_solver.py:6
    says: is a global
  marks-in-a-default-argument:
    score: 98
    items: {tremaux: 28}
    band: slip
    line: improved_solver.py:14
    says: The default argument `marks`
  turns-back-too-often:
    score: 70
    items: {tremaux: 22.5}
    band: slip
    line: improved_solver.py:22
    says: although west had none
    flags: one-edit-from-right
  keys-collide:
    score: 92.5
    items: {tremaux: 22.5}
    band: slip
    line: improved_solver.py:10
    says: At step
  heading-not-updated:
    score: 92.5
    items: {wall_follower: 22.5}
    band: slip
    line: wall_follower.py:15
    says: heading is not updated
  two-table-entries-swapped:
    score: 94.5
    items: {wall_follower: 24.5}
    band: slip
    line: wall_follower.py:8
    says: The rule says ahead
  syntax-error:
    score: 92.5
    items: {wall_follower: 22.5}
    band: slip
    line: wall_follower.py:13
    says: SyntaxError
  endless-loop:
    score: 92.5
    items: {wall_follower: 22.5}
    band: slip
    line: wall_follower.py:14
    says: ["wall_follower.py:13", endless loop]
  dig-makes-duplicates:
    score: 90
    items: {dig: 15}
    band: slip
    line: enchanted_maze.py:16
    says: a new room where one exists
  dig-opens-one-side:
    score: 93.75
    items: {dig: 18.75}
    band: slip
    line: enchanted_maze.py:21
    says: "south wall of (0, 1) standing"
  dig-bypasses-factory:
    score: 96
    items: {dig: 21}
    band: slip
    line: enchanted_maze.py:18
    says: Call self.create_room
  dig-flips-y:
    score: 93.75
    items: {dig: 18.75}
    band: slip
    line: enchanted_maze.py:15
    says: north and south swapped
  bracket-missing-in-dig:
    score: 93.75
    items: {dig: 18.75}
    band: slip
    line: enchanted_maze.py:20
    says: [SyntaxError, counts against dig alone]
  factory-forgets-to-add:
    score: 96.25
    items: {factory: 11.25}
    band: slip
    line: enchanted_maze.py:10
    says: must call self.add_room
