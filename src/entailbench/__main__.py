from entailbench.cli.main import main

raise SystemExit(main())
