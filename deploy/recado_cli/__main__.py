from recado_cli.main import main

main()
