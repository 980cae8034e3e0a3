# What `maze-grader verify` demands of each sample in the folder of the same name.
# `items` gives scores before the gate; an item that is not named must have full marks.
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
  stray-game: {score: 100, says: [plays a game, waits for input]}

  # Wrong
  depth-first-search: {score: 92, items: {tremaux: 22}, says: This is a depth-first search}
  least-visited-room: {score: 83, items: {tremaux: 13}, says: least visited room}
  marks-on-rooms: {score: 83, items: {tremaux: 13}, says: "Mark passages, not rooms"}
  never-turns-back: {score: 83, items: {tremaux: 13}, says: do not turn back}
  wall-follower-as-tremaux: {score: 70, items: {tremaux: 2}, says: [follows a wall, circling]}
  random-walk: {score: 70, items: {tremaux: 0}, says: wanders at random, flags: random-choices}
  marks-in-class-attribute: {score: 98, items: {tremaux: 28}, says: not in a class attribute}
  marks-in-a-global: {score: 98, items: {tremaux: 28}, says: or a global}
  right-hand: {score: 83, items: {wall_follower: 13}, says: right hand on the wall}
  heading-not-updated: {score: 70, items: {wall_follower: 0}, says: heading is not updated}
  dig-makes-duplicates: {score: 90, items: {dig: 15}, says: a new room where one exists}
  dig-opens-one-side: {score: 92, items: {dig: 17}, says: "south wall of (0, 1) standing"}
  dig-bypasses-factory: {score: 96, items: {dig: 21}, says: Call self.create_room}
  dig-flips-y: {score: 91, items: {dig: 16}, says: north and south swapped}
  factory-forgets-to-add: {score: 89, items: {factory: 4}, says: must call self.add_room}
  syntax-error: {score: 70, items: {wall_follower: 0}, says: ["wall_follower.py:13", SyntaxError]}
  endless-loop: {score: 70, items: {wall_follower: 0}, says: ["wall_follower.py:13", endless loop]}
