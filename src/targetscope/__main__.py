from targetscope.cli import main

main()
