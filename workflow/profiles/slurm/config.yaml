# ./run --workflow-profile profiles/slurm
executor: slurm
jobs: 50
cores: 256 # The most for one job. Without it, the submit host's count would cap every job.
local-cores: 2
keep-going: true
rerun-incomplete: true
latency-wait: 60
# Most clusters need these:
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition
