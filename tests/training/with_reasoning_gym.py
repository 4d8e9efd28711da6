"""Follows the manual's example. The library's own registry must find the data set and its scorer."""

import reasoning_gym

entries = list(reasoning_gym.create_dataset("entailbench", size=6, seed=1, suite={"levels": [2], "answers": "proof"}))
score = reasoning_gym.get_score_answer_fn("entailbench")
assert [score(entry["answer"], entry) for entry in entries] == [1] * 6
assert [score(entry["question"], entry) for entry in entries] == [0] * 6 and score(None, entries[0]) == 0
assert len({entry["question"] for entry in entries}) == 6
