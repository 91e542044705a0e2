from wdbc_cli.cli.app import main

main()
