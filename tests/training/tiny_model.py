"""Saves a tiny random model in the folder `tiny`. A whole answer is one of its few tokens, so it often gives one."""

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

words = Tokenizer(models.WordLevel({"</s>": 0, "?": 1, "ANSWER: TRUE\n": 2, "ANSWER: FALSE\n": 3}, unk_token="?"))
words.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
template = "{% for message in messages %}{{ message.content }} {% endfor %}"
tokenizer = PreTrainedTokenizerFast(tokenizer_object=words, eos_token="</s>", pad_token="</s>", chat_template=template)
tokenizer.save_pretrained("tiny")
torch.manual_seed(0)
sizes = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
LlamaForCausalLM(LlamaConfig(vocab_size=4, bos_token_id=0, eos_token_id=0, **sizes)).save_pretrained("tiny")
