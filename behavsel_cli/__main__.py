from behavsel_cli.cli.main import main

main()
