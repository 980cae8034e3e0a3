format: 1
extends: path-lab
id: path-lab-java
language: java

given: ../reference/path-lab-java/given
starter: ../reference/path-lab-java/starter
solution: ../reference/path-lab-java/solution
samples: ../submissions/path-lab-java.yaml

limits:
  cpu_seconds: 3  # the JVM's own threads count too
  memory_mb: 128  # of heap

roles:
  maze: {methods: [findEntrance, isExit, openNeighbor, markVisited]}
  path: {methods: [add, removeLast, last, isEmpty]}
  maze_main: {function: mazeMain}
  path_main: {function: pathMain}
  solver_main: {function: solverMain}

items:
  maze:
    checks:
      main: {title: mazeMain prints the entrance and a neighbor}
  path:
    checks:
      shrinks: {title: removeLast takes the last cell off}
      ends: {title: last and isEmpty}
      main: {title: pathMain prints the path before and after}
  search:
    checks:
      main: {title: solverMain prints the route}
