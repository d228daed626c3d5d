STASHES = "refs/mdproto/stashes/"
