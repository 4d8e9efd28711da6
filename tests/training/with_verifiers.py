"""Follows the manual's example. The library must find the taskset by its id, and score a trace with it."""

import asyncio

import verifiers.v1 as vf
from verifiers.v1.utils.loaders import taskset_class, taskset_config_type

loaded = taskset_class("entailbench-taskset")
config = taskset_config_type("entailbench-taskset")(suite={"levels": [1], "skills": "chain"})
for task in loaded(config).take(3):
    earned = []
    for label in ("TRUE", "FALSE"):
        shown = {"task": {"type": "task", "data": task.data}, "agent": {"config": vf.AgentConfig()}}
        trace = vf.Trace(**shown, root_reply=f"ANSWER: {label}")
        asyncio.run(task.score(trace))
        earned.append(trace.reward)
    assert sorted(earned) == [0, 1], earned
