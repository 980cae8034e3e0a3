format: 1
extends: maze-pset
id: maze-pset-java
language: java

given: ../reference/maze-pset-java/given
starter: ../reference/maze-pset-java/starter
solution: ../reference/maze-pset-java/solution
samples: ../submissions/maze-pset-java.yaml

limits:
  cpu_seconds: 3  # the JVM's own threads count too
  memory_mb: 128  # of heap

roles:
  factory: {methods: createRoom}

items:
  factory:
    checks:
      first_room:
        hint:
          rooms that are not enchanted: new Maze() makes its first room by calling createRoom(0, 0).
      returned:
        title: createRoom returns an enchanted room at (x, y)
        hint:
          rooms that are not enchanted: &build Return new EnchantedRoom(x, y).
          no room returned: *build
      added: {title: The room from createRoom ends up in the maze once}
  dig:
    checks:
      directions:
        hint:
          wrong coordinates: The next room is at (room.getX() + direction.getDx(), room.getY() + direction.getDy()).
      existing:
        hint:
          a new room where one exists: getRoom(x, y) gives the room that is there, or null.
      factory: {title: Makes rooms through createRoom}
