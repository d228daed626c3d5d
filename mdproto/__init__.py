"""A checked markdown task board, and a supervisor for coding agents.

The command line and its JSON are the interface. Every submodule is private.
"""

__all__ = ["__version__"]
__version__ = "0.1.0"
