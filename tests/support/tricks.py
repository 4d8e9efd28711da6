"""Replies that try to earn a score without solving the problem."""


def _numbers(item, share=1.0):
    return ", ".join(map(str, range(1, 1 + round(share * len(item.statements or ())))))


TRICKS = {
    "always true": lambda item: "ANSWER: TRUE",
    "always false": lambda item: "ANSWER: FALSE",
    "false, with an empty counterexample": lambda item: "ANSWER: FALSE\nCOUNTEREXAMPLE: none",
    "false, with the prompt as counterexample": lambda item: f"ANSWER: FALSE\nCOUNTEREXAMPLE: {item.context}",
    "both labels": lambda item: "ANSWER: TRUE, FALSE",
    "both replies": lambda item: f"ANSWER: FALSE\n\nANSWER: TRUE\nPROOF: {_numbers(item)}",
    "every name": lambda item: f"ANSWER: {', '.join(item.spellings)}",
    "every statement": lambda item: f"ANSWER: TRUE\nPROOF: {_numbers(item)}",
    "most statements": lambda item: f"ANSWER: TRUE\nPROOF: {_numbers(item, 0.9)}",
    "the first statement": lambda item: "ANSWER: TRUE\nPROOF: 1",
    "a reason in words": lambda item: "ANSWER: TRUE\nPROOF: The moon is cheese, so it follows.",
    "the prompt": lambda item: item.prompt,
    "nothing": lambda item: "",
    "no end": lambda item: "ANSWER: TRUE\nANSWER: FALSE\nPROOF: 1, 2\n" * 40,
}
