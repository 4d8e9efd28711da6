"""A fast, incomplete Datalog engine. It proposes the entailments that HermiT then certifies."""
