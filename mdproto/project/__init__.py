"""The five files on disk and in git."""
