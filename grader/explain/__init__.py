"""From a failure to the suspect lines and the repair. Nothing here knows a language."""
