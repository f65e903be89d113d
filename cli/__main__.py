from mcgraph.cli import main

main(prog_name="mcgraph")
