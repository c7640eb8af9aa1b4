from humourkit.cli import main

main()
