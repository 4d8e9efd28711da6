cores: all
keep-going: true # One model's failure does not stop the others.
rerun-incomplete: true
