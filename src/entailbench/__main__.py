from entailbench.cli import main

raise SystemExit(main())
