# The wording of questions that ask for a proof, and of worked examples. $name is filled in; write $$ for a dollar sign.
# An edit changes the prompts, so the models are asked again.

prompt: |-
  Answer a question by logical reasoning from the numbered statements below. Use nothing else: a word means only what the statements say about it. What is not stated may be true or false. $reading

  Answer TRUE if what is asked follows logically, so that it holds in every case that the statements allow. Then give the numbers of statements that together prove it. Give all that are needed and no others, as each spare one lowers your score. Answer FALSE if it does not follow, whether the statements contradict it or leave it open. $counterexample

  $context

  Question:
  $question

  $manner
  ANSWER: <TRUE or FALSE>
  PROOF: <only after TRUE: the statements' numbers, separated by commas>$last_line

manner:
  zero_shot: "Reply in exactly this form:"
  cot: "First reason step by step. Then end your reply in exactly this form:"

reading:
  english: >-
    Two names may refer to the same individual, and an individual may have no name. Letters such as X, Y and Z stand for
    anything, and may stand for the same thing.
  formal: >-
    The statements are OWL 2 axioms in Turtle, and the question is a SPARQL query about all that they entail. Two names
    may refer to the same individual.
  rules: What the question itself tells you may be used too, and has no number. TRUE stands for yes, and FALSE for no.

counterexample:
  search: >-
    Then give a counterexample: choose $classes for each individual, in such a way that all the statements can
    hold while what is asked does not.
  rules: >-
    Then give a counterexample: list the possible facts that are true in a case where all the statements hold, and what
    the question tells you, but not what it asks. Those that you do not list are taken to be false.
last_line:
  search: "COUNTEREXAMPLE: <only after FALSE: each individual and its class, as in Name: class, Name: class>"
  rules: "COUNTEREXAMPLE: <only after FALSE: the labels of the true facts, as in F1, F4, or none>"
possible_facts: |-
  Possible facts, for a counterexample only:
  $facts

# What a model with `shots` is sent. The reasons are left out where the reply itself is a proof.
examples:
  one: |-
    Example $number:

    $prompt

    A right reply:
    $reply
  reasons: |-
    Why it is right:
    $reasons
  all: |-
    Here are some worked examples. Each stands by itself, and none bears on the question that follows them.

    $examples

    That ends the examples. Now answer this one.
