"""Questions and dialogues about a rule base, after ChaosBench-Logic. A SAT solver decides each answer."""
