from minimaxroc.cli.main import main

main()
