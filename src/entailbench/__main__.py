from entailbench.cli import main

main()
