"""How fast mdproto is, against its targets and beside its peers. docs/performance.md has the method."""
