extends: maze-pset
repair: false
