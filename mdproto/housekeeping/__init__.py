"""What the PM does around the tasks: starting a project, checking its set-up, importing, archiving and handing over."""
