"""Programs that answer without a language model. The baselines and the audit share them."""
