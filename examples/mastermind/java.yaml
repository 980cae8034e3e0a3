format: 1
extends: python.yaml
id: mastermind-java
language: java
starter: java/starter
solution: java/solution
