# What `maze-grader verify` demands of each sample in the folder of the same name.
# `items` gives scores before the gate; an item that is not named must have full marks.
format: 1
samples:
  # Right
  textbook: {score: 100}
  dig-in-maze-java: {score: 100}
  ties-at-random: {score: 100, says: rests on random choices, flags: random-choices}

  # Wrong
  never-turns-back: {score: 91.5, items: {tremaux: 21.5}, band: other-algorithm, says: do not turn back}
  random-walk:
    {score: 70, items: {tremaux: 0}, band: no-algorithm, says: wanders at random, flags: random-choices}
  marks-in-a-static-field: {score: 98, items: {tremaux: 28}, says: "`static`"}
  right-hand: {score: 85, items: {wall_follower: 15}, band: other-algorithm, says: right hand on the wall}
  straight-on-at-crossings: {score: 92.5, items: {wall_follower: 22.5}, band: slip, says: The rule says left}
  heading-starts-null: {score: 92.5, items: {wall_follower: 22.5}, says: [NullPointerException, "`null`"]}
  dig-makes-duplicates: {score: 90, items: {dig: 15}, says: made a second room}
  dig-flips-y: {score: 93.75, items: {dig: 18.75}, says: north and south swapped}
  compile-error: {score: 92.5, items: {wall_follower: 22.5}, says: ["WallFollower.java:15", "';' expected"]}
  endless-loop: {score: 92.5, items: {wall_follower: 22.5}, says: ["WallFollower.java:14", endless loop]}
