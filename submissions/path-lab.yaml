# What `maze-grader verify` demands of each sample in the folder of the same name.
# An item that is not named must have full marks.
format: 1
samples:
  # Right
  textbook: {score: 100}
  breadth-first: {score: 100}
  own-helpers: {score: 100}

  # Wrong
  blind-alleys-left-in:
    {score: 88.75, items: {search: 33.75}, band: slip, says: blind alley is still in the path}
  entrance-left-out:
    {score: 88.75, items: {search: 33.75}, band: slip, says: not at the entrance}
  exit-left-out:
    {score: 88.75, items: {search: 33.75}, band: slip, says: not at the exit}
  never-marks:
    {score: 88.75, items: {search: 33.75}, band: slip, says: without marking them}
  unmarks-on-retreat:
    {score: 88.75, items: {search: 33.75}, band: slip, says: unmarks cells on retreat}
  recursive:
    {score: 95, items: {search: 40}, band: other-algorithm, says: one call for each cell}
  crashes-with-no-route:
    {score: 92, items: {search: 37}, band: slip, says: stop when the path is empty}
  index-wraps-round:
    {score: 92.5, items: {maze: 22.5}, band: slip, says: Index -1 wraps round}
  last-column-not-searched:
    {score: 95, items: {maze: 25}, band: slip, says: StopIteration}
  path-removes-first:
    {score: 94, items: {path: 19}, band: slip, says: It should leave}
  path-shares-cells:
    {score: 98, items: {path: 23}, band: slip, says: A second path}
  main-prints-once:
    {score: 95, items: {path: 20}, band: slip, says: and then}
  main-without-a-path:
    {score: 95, items: {path: 20}, band: other-algorithm, says: does not grow a Path}
