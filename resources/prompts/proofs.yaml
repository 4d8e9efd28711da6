# The wording of questions that ask for evidence, and of worked examples. $name is filled in; write $$ for a dollar sign.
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

proved_choice: |-
  Answer a question by logical reasoning from the numbered statements below. Use nothing else: a word means only what the statements say about it. What is not stated may be true or false. $reading

  The question names some candidates. For exactly one of them, its statement follows logically, so that it holds in every case that the statements allow. Give that one, and then the numbers of statements that together prove it. Give all that are needed and no others, as each spare one lowers your score.

  $context

  Question:
  $question

  $manner
  ANSWER: <one name>
  PROOF: <the statements' numbers, separated by commas>

# The frame of the next three tasks.
stepwise:
  prompt: |-
    Solve a problem by logical reasoning from the numbered statements below. Use nothing else: a word means only what the statements say about it. What is not stated may be true or false. $reading

    $task

    $context

    Question:
    $question

    $manner
    $form
  about: >-
    The facts are all about $subject, to which each rule applies. A rule also works by contraposition: if its conclusion
    is false and all its other conditions hold, then the remaining one is false.
  formal: The statements are OWL 2 axioms in Turtle. Two names may refer to the same individual.
  facts:
    english: >-
      A fact puts a named individual in one named class, or links two named individuals, or says that two are the same
      individual. Write it in the words that the statements use, with names in full. Once two names are known to be the
      same individual, a step needs no rule to carry a fact over from one to the other.
    formal: >-
      A fact is one triple about named individuals: a membership in a named class, a link, or owl:sameAs. Write it in
      Turtle, as the statements do. Once two names are known to be the same individual, a step needs no rule to carry a
      fact over from one to the other.
    rules: >-
      A fact says or denies one thing. Write it in the words that the statements use. Any statement that is not such a
      fact counts as a rule.

derivation:
  task: |-
    The question names some candidates, and exactly one of them follows logically. Derive that one, step by step.
    - Each step is a line that gives one new fact. $a_fact
    - After FROM, cite what the fact follows from: at most one rule, and each fact that the rule needs. Cite nothing else.
    - Cite a statement by its number. Cite your own earlier steps as S1, S2 and so on, in the order in which you wrote them.
    - The last step is the fact that answers the question.
  form: |-
    STEP: <one fact> FROM <the numbers of statements, and earlier steps such as S1, separated by commas>
    <one such line for each further step>
    ANSWER: <the candidate>
  either: 'Which one of these follows: "$first" or "$second"?'

missing:
  task: >-
    A conclusion should follow from the statements, and does not, because one fact is missing. Name one fact that makes
    it follow when it is added, and that contradicts nothing. It must be of the sort that the question allows. If
    several would do, any of them is right.
  form: "ANSWER: <the fact, written out in full>"
  question: |-
    The fact must be one of these:
    $forms
    Which one fact makes "$goal" follow?
  range: Here $letter stands for one of $names.

repair:
  task: >-
    The statements have a fault, which arises in more than one way. Choose statements to remove, which may be rules or
    facts, so that the fault is gone and everything that must stay still follows from the rest. No removal may be spare:
    putting back any one of them has to bring the fault back. Any such choice is right, even if a smaller one exists.
  form: "REMOVE: <the statements' numbers, separated by commas>"
  wrong: |-
    These must still follow:
    $kept
    The statements give "$wrong", but that conclusion is known to be wrong. Which must be removed so that it no longer follows?
  clash: |-
    These must still follow:
    $kept
    The statements contradict each other. Which must be removed so that they no longer do?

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
