format: 1
extends: python.yaml
id: micromouse-java
language: java
starter: java/starter
solution: java/solution
