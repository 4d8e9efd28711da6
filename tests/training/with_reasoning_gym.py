"""Follows the manual's example. The library's own registry must find the data set and its scorer."""

import reasoning_gym

entries = list(reasoning_gym.create_dataset("entailbench", size=6, seed=1, suite={"levels": [2], "answers": "proof"}))
score = reasoning_gym.get_score_answer_fn("entailbench")
assert [score(entry["answer"], entry) for entry in entries] == [1] * 6
assert [score(entry["question"], entry) for entry in entries] == [0] * 6 and score(None, entries[0]) == 0
assert len({entry["question"] for entry in entries}) == 6
assert {(entry["metadata"]["level"], bool(entry["metadata"]["structure"])) for entry in entries} == {(2, True)}

suite = {"skills": "chain", "levels": [1, 2, 3], "answers": "choice"}
rising = reasoning_gym.create_dataset("entailbench", size=80, seed=1, suite=suite, curriculum=True)
levels = [entry["metadata"]["level"] for entry in rising if rising.score_answer(entry["answer"], entry)]
assert (levels[0], levels[-1]) == (1, 3), levels
