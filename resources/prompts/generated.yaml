# The wording of generated suites. $name is filled in; write $$ for a dollar sign.
# An edit changes the prompts, so the models are asked again.

prompt: |-
  $instructions

  $task

  $context

  Question:
  $question

  $manner
  ANSWER: $answer
  CONFIDENCE: <the probability that your answer is right, from 0.0 to 1.0>
  REASONING_STEPS: <how many reasoning steps you needed, as a whole number>

manner:
  zero_shot: "Reply with exactly these three lines:"
  cot: "First reason step by step. Then end your reply with exactly these three lines:"

label_only:
  prompt: |-
    $instructions

    $task

    $context

    Question:
    $question

    $manner
  manner:
    zero_shot: Reply TRUE or FALSE.
    cot: "Reason step by step. Then end your reply with the line FINAL_ANSWER: TRUE or FINAL_ANSWER: FALSE."
    choice:
      zero_shot: "Reply with exactly this line:\nANSWER: <one name>"
      cot: "First reason step by step. Then end your reply with exactly this line:\nANSWER: <one name>"

instructions:
  english: >-
    Answer a question by logical reasoning from the rules and facts below. Use nothing else: a word means only
    what the rules say about it. What is not stated may be true or false. Two names may refer to the same
    individual, and an individual may have no name. Letters such as X, Y and Z stand for anything, and may stand
    for the same thing.
  formal: >-
    Answer a SPARQL query by logical reasoning from the OWL 2 ontology below, which is written in Turtle. The
    query is about all that the ontology entails, stated or not. Use nothing else: a name means only what the
    axioms say about it. What is not stated may be true or false. Two names may refer to the same individual.

task:
  boolean: >-
    Answer TRUE if the statement in the question follows logically from the text below, so that it holds in every
    case that the text allows. Answer FALSE if it does not follow, whether the text contradicts it or leaves it open.
  ternary: >-
    Answer TRUE if the statement in the question follows logically from the text below, so that it holds in every
    case that the text allows. Answer FALSE if it holds in no such case. Answer UNKNOWN if the text leaves it open.
  choice: >-
    The question names some candidates. For exactly one of them, its statement follows logically from the text below,
    so that it holds in every case that the text allows. Give that one.
  set: >-
    List every name for which the statement in the question follows logically from the text below, and no others.
    Give only names that the text uses, each written in full.

answer:
  boolean: <TRUE or FALSE>
  ternary: <TRUE, FALSE or UNKNOWN>
  choice: <one name>
  set: <the names, separated by commas>

english:
  context: |-
    Rules:
    $rules

    Facts:
    $facts
  class: $clause?
  link: $clause?
  members: Which individuals are $noun?

sparql:
  class: ASK { $subject rdf:type $object }
  link: ASK { $subject $predicate $object }
  members: SELECT ?x WHERE { ?x rdf:type $object }
