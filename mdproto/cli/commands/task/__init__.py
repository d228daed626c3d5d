from mdproto.cli.lazy import LazyGroup

command = LazyGroup("task", __name__, help="Read and move tasks.")
