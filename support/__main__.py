from support.cli import main

main()
