"""Rules propose entailments quickly; HermiT decides exactly."""
