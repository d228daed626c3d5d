"""Git's hooks and the merge driver."""
