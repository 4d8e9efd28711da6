"""verifiers finds a taskset and its environment only in a top-level module. These have the id `entailbench-inquiry`."""

from entailbench.training.verifiers import InquiryEnv, InquiryTaskset

__all__ = ["InquiryEnv", "InquiryTaskset"]
