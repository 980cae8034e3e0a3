"""Assignment YAML -> Assignment."""
