from mdproto.cli.lazy import LazyGroup

command = LazyGroup("runs", __name__, help="Read the records of supervised runs.")
