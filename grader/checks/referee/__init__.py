"""The check kind `referee`: one Python file of the instructor's judges work in any language."""
