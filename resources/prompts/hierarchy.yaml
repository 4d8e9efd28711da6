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

label_only:
  prompt: |-
    $context

    Question:
    $question

    $manner
  manner:
    zero_shot: Reply YES or NO.
    cot: "Reason step by step. Then end your reply with the line FINAL_ANSWER: YES or FINAL_ANSWER: NO."

instructions: Answer a question about concepts from your own knowledge.
domain: The subject area is "$domain".
known: |-
  Take these facts as given:
  $facts

# For `relation: kind_of`.
subconcept:
  q1: Is $a_x a kind of $bare_y?
  q2: Is $a_x a type of $bare_y?
  q3: Does "$x" fall under "$y"?
  q4: Does the category "$y" include "$x"?
  q5: Can $a_x be classified under "$y"?
  q6: Is "$x" a more specific case of "$y"?
  holds: $a_x is a kind of $bare_y.
  fails: $a_x is not a kind of $bare_y.

filed_under:
  q1: In a catalogue or classification, would "$x" be filed under "$y"?
  q2: Does "$x" belong under the heading "$y"?
  q3: Does the category "$y" include "$x"?
  q4: Would you expect to find "$x" in the section "$y"?
  q5: Does "$x" fall under "$y"?
  q6: Is "$x" a subcategory of "$y"?
  holds: '"$x" is filed under "$y".'
  fails: '"$x" is not filed under "$y".'
  propose: |-
    In the subject area "$domain", the heading X is filed under the heading Y. For example:
    $examples

    Write 8 different yes/no questions that ask whether this is so, and that read naturally in this subject area.
    Put {X} and {Y} once each where the two names go. Write one question to a line, and nothing else.

part_of:
  q1: Is "$x" part of "$y"?
  q2: Does "$y" have "$x" as a part?
  q3: Does "$x" form part of "$y"?
  q4: Is "$x" one of the parts that make up "$y"?
  q5: Is "$y" a whole of which "$x" is a part?
  q6: Does "$y" include "$x" as a part?
  holds: '"$x" is part of "$y".'
  fails: '"$x" is not part of "$y".'
  propose: |-
    In the subject area "$domain", X is part of Y. For example:
    $examples

    Write 8 different yes/no questions that ask whether this is so, and that read naturally in this subject area.
    Put {X} and {Y} once each where the two names go. Write one question to a line, and nothing else.

# For a property whose value is yes, no or the like.
attribute:
  q1: For "$x", is the value of "$property" "$y"?
  q2: Is it true that, for "$x", "$property" is "$y"?
  q3: Would "$x" be marked "$y" under "$property"?
  q4: For "$x", is "$y" a right entry under "$property"?
  q5: Does "$x" have the value "$y" for "$property"?
  q6: Do you agree that, for "$x", "$property" is "$y"?
  holds: For "$x", "$property" is "$y".
  fails: For "$x", "$property" is not "$y".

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
