# What `maze-grader verify` demands of each sample in the folder of the same name.
# An item that is not named must have full marks.
format: 1
samples:
  # Right
  textbook: {score: 100}
  recursive: {score: 100}  # a JVM's stack is deep enough for the long corridor

  # Wrong
  exit-left-out: {score: 88.75, items: {search: 33.75}, band: slip, says: not at the exit}
  never-marks: {score: 88.75, items: {search: 33.75}, says: without marking them}
  crashes-with-no-route:
    {score: 92, items: {search: 37}, band: slip, says: stop when the path is empty}
  steps-off-the-edge:
    {score: 90, items: {maze: 20}, band: slip, line: "Maze.java:36", says: That was in openNeighbor}
  path-removes-first: {score: 94, items: {path: 19}, band: slip, says: removeLast() left}
  path-shares-cells: {score: 98, items: {path: 23}, band: slip, says: must not be `static`}
  path-does-not-compile: {score: 93.75, items: {path: 18.75}, line: "Path.java:11", says: "';' expected"}
