format: 1
extends: maze-pset
items:
  style:
    title: Style
    points: 5
    checks:
      docstring: {kind: docstring, role: tremaux, method: visit, words: 5, points: 5}
