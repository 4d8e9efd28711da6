# The wording of ontology suites. $name is filled in; write $$ for a dollar sign.
# An edit changes the prompts, so the models are asked again.

# All that is the same for a whole suite comes first, where providers can cache it.
prompt: |-
  $instructions

  $task

  $open_task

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

instructions:
  english: >-
    Answer a question by logical reasoning from the rules and facts below. Use nothing else: a word means only
    what the rules say about it. What is not stated may be true or false. Two names may refer to the same
    individual. Letters such as X, Y and Z stand for anything, and may stand for the same thing.
  formal: >-
    Answer a SPARQL query by logical reasoning from the OWL 2 ontology below, which is written in Turtle. The
    query is about all that the ontology entails, stated or not. Use nothing else: a name means only what the
    axioms say about it. What is not stated may be true or false. Two names may refer to the same individual.

task:
  boolean: >-
    If the question is whether a statement holds, answer TRUE if it follows logically from the text below. Answer
    FALSE if it does not follow, whether the text contradicts it or leaves it open.
  ternary: >-
    If the question is whether a statement holds, answer TRUE if it follows logically from the text below. Answer
    FALSE if the text contradicts it. Answer UNKNOWN if the text leaves it open.
  set: >-
    If the question asks for names, list every one that follows logically from the text below, stated or not, and
    no others. Give only names that the text uses, each written in full. An individual can be related to itself.

answer:
  boolean: <TRUE or FALSE>
  ternary: <TRUE, FALSE or UNKNOWN>
  set: <the names, separated by commas>

english:
  context: |-
    Rules:
    $rules

    Classes: $classes

    Facts:
    $facts
  context_without_facts: |-
    Rules:
    $rules

    Classes: $classes
  class: $clause?
  subclass: $clause?
  link: $clause?
  class_open: Which of the classes does $subject belong to?
  subclass_open: Which of the other classes does $subject belong to?
  link_open: Which individuals $clause?

sparql:
  class: ASK { $subject rdf:type $object }
  subclass: ASK { $subject rdfs:subClassOf $object }
  link: ASK { $subject $predicate $object }
  class_open: SELECT ?x WHERE { $subject rdf:type ?x . FILTER(isIRI(?x) && ?x NOT IN (owl:Thing, owl:NamedIndividual)) }
  subclass_open: SELECT ?x WHERE { $subject rdfs:subClassOf ?x . FILTER(isIRI(?x) && ?x NOT IN (owl:Thing, $subject)) }
  link_open: SELECT ?x WHERE { $subject $predicate ?x }

disjoint:
  english: Is it true that nothing is both $first and $second?
  sparql: ASK { $subject owl:disjointWith $object }

# What a `verbalizer` is asked, once for each different sentence.
reword: |-
  Rewrite the sentence below in natural, fluent English. It must mean exactly the same, with nothing added and nothing
  left out. Keep every name, and every word for a class or a relation. A question stays a question: do not answer it.
  Reply with the new sentence alone.

  $sentence
