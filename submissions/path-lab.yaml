# What `maze-grader verify` demands of each sample in the folder of the same name.
# An item that is not named must have full marks.
format: 1
samples:
  # Right
  textbook: {score: 100}
  breadth-first: {score: 100}
  own-helpers: {score: 100}

  # Wrong
  blind-alleys-left-in: {score: 67, items: {search: 12}, says: blind alley is still in the path}
  entrance-left-out: {score: 62, items: {search: 7}, says: not at the entrance}
  exit-left-out: {score: 62, items: {search: 7}, says: not at the exit}
  never-marks: {score: 62, items: {search: 7}, says: without marking them}
  unmarks-on-retreat: {score: 67, items: {search: 12}, says: unmarks cells on retreat}
  recursive: {score: 95, items: {search: 40}, says: one call for each cell}
  crashes-with-no-route: {score: 92, items: {search: 37}, says: stop when the path is empty}
  index-wraps-round: {score: 90, items: {maze: 20}, says: Index -1 wraps round}
  path-removes-first: {score: 94, items: {path: 19}, says: It should leave}
  path-shares-cells: {score: 98, items: {path: 23}, says: A second path}
  main-prints-once: {score: 95, items: {path: 20}, says: and then}
