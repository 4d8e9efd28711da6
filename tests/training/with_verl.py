"""Follows the manual's example. verl's own loader and reward manager must take the file and the function."""

import numpy as np
import pandas as pd
import torch
from omegaconf import OmegaConf
from verl import DataProto
from verl.trainer.ppo.reward import get_custom_reward_fn
from verl.workers.reward_manager.naive import NaiveRewardManager


class Labels:
    def decode(self, ids, **_):
        return ["ANSWER: TRUE", "ANSWER: FALSE"][ids[0]]


function = {"path": "pkg://entailbench.training.verl", "name": "compute_score"}
score = get_custom_reward_fn(OmegaConf.create({"reward": {"custom_reward_function": function}}))
table = pd.read_parquet("train.parquet").iloc[[0, 0]]
tensors = {
    "prompts": torch.zeros(2, 1).long(),
    "responses": torch.tensor([[0], [1]]),
    "attention_mask": torch.ones(2, 2).long(),
}
batch = DataProto.from_dict(tensors, {name: np.array(table[name], object) for name in table})
assert sorted(NaiveRewardManager(Labels(), 0, score)(batch).flatten().tolist()) == [0, 1]
