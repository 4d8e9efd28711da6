# The wording of hierarchy suites. $name is filled in; write $$ for a dollar sign.
# $x and $y are bare names. $a_x has "a" or "an" unless it is a mass noun or a name. $bare_y is quoted if it is a plural.

prompt: |-
  $context

  Question:
  $question

  $manner
  ANSWER: <YES or NO>
  CONFIDENCE: <the probability that your answer is right, from 0.0 to 1.0>
  REASONING_STEPS: <how many reasoning steps you needed, as a whole number>

manner:
  zero_shot: "Reply with exactly these three lines:"
  cot: "First reason step by step. Then end your reply with exactly these three lines:"

instructions: Answer a question about concepts from your own knowledge.
domain: The subject area is "$domain".
known: |-
  Take these facts as given:
  $facts

subconcept:
  q1: Is $a_x a kind of $bare_y?
  q2: Is $a_x a type of $bare_y?
  q3: Does "$x" fall under "$y"?
  q4: Does the category "$y" include "$x"?
  q5: Can $a_x be classified under "$y"?
  q6: Is "$x" a more specific case of "$y"?
  holds: $a_x is a kind of $bare_y.
  fails: $a_x is not a kind of $bare_y.

property:
  q1: $clause?
  q2: Is it true that $statement?
  q3: Would it be right to say that $statement?
  q4: For "$x", is "$y" a right entry under "$property"?
  q5: Does it hold that $statement?
  q6: Do you agree that $statement?
  holds: $statement.
  fails: It is not true that $statement.

propose: |-
  In the subject area "$domain", the concept X is a more specific case of the concept Y. For example:
  $examples

  Write 8 different yes/no questions that ask whether this is so, and that read naturally in this subject area.
  Put {X} and {Y} once each where the two names go. Write one question to a line, and nothing else.
