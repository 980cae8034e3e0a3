"""From a failure to the student's line: the small edits, the repair and the suspects."""
