from mdproto.cli.main import main

main()
