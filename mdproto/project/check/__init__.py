"""Looking up what the judge needs, for files on disk, the index and past commits."""
