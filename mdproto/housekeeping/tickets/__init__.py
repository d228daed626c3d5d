"""Reading a folder of ticket files. What is not beyond doubt is reported, never guessed."""
