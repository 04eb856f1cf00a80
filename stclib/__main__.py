from stclib.cli import main

main()
