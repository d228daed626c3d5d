import json

from mdproto.runners import registry


def read(name, *events, stderr=()):
    """The runner's reader, after these events on stdout and these lines on stderr."""
    reader = registry.runner(name).reader()
    for event in events:
        reader.feed(event if isinstance(event, str) else json.dumps(event) + "\n")
    for line in stderr:
        reader.feed(line + "\n", stderr=True)
    return reader
