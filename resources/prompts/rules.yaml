# The wording of rules suites, and of imported yes/no questions. $name is filled in; write $$ for a dollar sign.

# The context goes before a dialogue's first turn only.
prompt: |-
  $context

  Question: $question

  $manner
later_turn: |-
  $question

  $manner
manner:
  zero_shot: Answer with one word, YES or NO.
  cot: "Reason step by step. Then end your reply with the line FINAL_ANSWER: YES or FINAL_ANSWER: NO."

closed_book: Answer from your own knowledge of $domain.
closed_book_without_domain: Answer from your own knowledge.
open_book: |-
  Answer from these rules, and from any facts that are given. Assume nothing else.

  Rules:
  $rules
facts: |-
  Facts:
  $facts
# With `mirrors` or `explain_labels`, these open the context.
labels:
  closed_book: >-
    YES means that the statement asked about is true, or that the conclusion asked about must hold. NO means that
    the statement is false, or that the conclusion can fail.
  open_book: >-
    YES means that what is asked follows logically from what is given. NO means that it does not follow, whether what
    is given contradicts it or leaves it open. The rules may differ from those of the real world.

rule: if $a $p, then $it $q.
clue_agree: "these two are both true or both false of $a: $it $p; $it $q."
clue_differ: "exactly one of these two is true of $a: $it $p; $it $q."

# $a, $b and $c are entities, each with its regime: "the logistic map at r = 4". $a_entity and $a_when are the halves.
# $p, $q, $r and $s are what is said of them: "is chaotic", or "does not have a strange attractor". $q is asked.
# $q_ask is "is the logistic map at r = 4 chaotic", $q_ask_it is "is it chaotic", and $q_inf is "be chaotic".
# A wording with one of these three is not used for a denial. $A, $Q_ask and so on start with a capital.
# $it is the pronoun, and $it_object is it, him or her.
questions:
  atomic:
    - $Q_ask?
    - Consider $a. $Q_ask_it?
    - Is it true that $a $q?
    - Would it be right to say that $a $q?
  denial:
    - Is it true that $a $q?
    - A report says that $a $q. Is the report right?

  chain1:
    - Suppose that $a $p. Does it follow that $it $q?
    - If $a $p, must $it $q_inf?
    - All you know of $a is that $it $p. Can you conclude that $it $q?
  chain2:
    - Suppose that $a $p and $r. Does it follow that $it $q?
    - If $a $p and $r, must $it $q_inf?
    - All you know of $a is that $it $p and $r. Can you conclude that $it $q?
  chain1_named:
    - $A $p. Does it follow from this alone that $it $q?
    - It is known that $a $p. Is that enough to conclude that $it $q?
  chain2_named:
    - $A $p and $r. Does it follow from this alone that $it $q?
    - It is known that $a $p and $r. Is that enough to conclude that $it $q?

  transfer:
    - Like $a, $b $s. $A $q. Does it follow that the same is true of $b?
    - $A $s and $q. $B, likewise, $s. Is that enough to conclude that the latter $q?
  likewise:
    - Like $a, $b $s. $A $q. Is the same true of $b?
    - $A $s and $q. $B, likewise, $s. $Q_ask too?
  alike:
    - 'Does the question "$Q_ask_it?" have the same answer for $a as for $b?'
    - Compare $a with $b. Are they alike as to whether each $q?

  keep:
    - $A $p. Would $it still $q_inf $b_when instead?
    - $A $p. Imagine $it_object $b_when instead. Would $it still $q_inf?
  gain:
    - $A $p. Would $it $q_inf $b_when instead?
    - $A $p. Imagine $it_object $b_when instead. Would $it $q_inf then?
  switch:
    - Take $a_entity first $a_when, and then $b_when. Does that change whether $it $q?
    - Would it make a difference to whether $a_entity $q, if $it were $b_when rather than $a_when?

  cue:
    - $A $p. $Q_ask_it?
    - Bear in mind that $a $p. Would you say that $it $q?
    - Given that $a $p, $q_ask_it?
  argument:
    - A student argues that, because $a $p, $it $q. Is that reasoning valid?
    - '"$A $p, so $it $q." Does the conclusion follow from the reason given?'

  transfer_both:
    - Like $a, $b $s. $A $q and $r. Does it follow that both of these are true of $b too?
    - $A $s, $q and $r. $B, likewise, $s. Is that enough to conclude both that the latter $q and that $it $r?
  contrast:
    - Like $a, $b $s. Is it true, even so, that $a $q while $b $r?
    - $A $s, and $b, likewise, $s. Would it be right to say that the first $q but the second $r?
  change_chain:
    - $A $q. Take $it_object $b_when instead, where $it $p. Does it follow from these facts alone that $it $q there too?
    - $A $q. $B $p. Is that enough to conclude that, $b_when too, $it $q?
  change_both:
    - $A $p. Take $it_object $b_when instead. Is it then true both that $it $q and that $it $r?
    - $A $p. If $it were $b_when instead, would it be right to say that $it $q and $r?
  change_match:
    - $A $p. Take $it_object $b_when instead. Would $it then agree with $c on whether $it $q?
    - '$A $p. Now imagine $it_object $b_when. Would the question "$Q_ask_it?" have the same answer as for $c?'

  # No turn may lean on an earlier answer, since the model's own may be wrong.
  dialogue_next:
    - And $q_ask_it?
    - Would you say that $it $q?
    - Next, $q_ask_it?
  dialogue_law:
    - In general, if $a $p, does it follow that $it $q?
    - "A general question: if $a $p, must $it $q_inf?"
    - Is it a general rule that any $noun that $p $q?
  dialogue_back:
    - Back to $a. $Q_ask_it?
    - Then what about $a? $Q_ask_it?
  dialogue_move:
    - Now take $a_entity $a_when instead. $Q_ask_it?
    - Suppose we look at $a_entity $a_when instead. Would $it $q_inf?
  dialogue_again:
    - "To sum up: $q_ask?"
    - So would it be right to write that $a $q?
  dialogue_denial:
    - So would it be right to write that $a $q?
    - A colleague tells me that $a $q. Is my colleague right?

# The wording of a policy. $a is "an order", and a condition reads "it is unused and it was not on sale".
policy:
  prompt: |-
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
  task:
    boolean: Decide one case under a policy.
    ternary: >-
      Decide one case under a policy. The case may lack some facts, and what it does not say could go either way.
      Answer UNKNOWN only if the answer depends on a missing fact. Otherwise answer TRUE for yes, or FALSE for no.
  answer:
    boolean: <YES or NO>
    ternary: <TRUE, FALSE or UNKNOWN>
  context: |-
    Policy:
    $rules

    An exception stops only its own rule. Each of these is true of $a only if a rule above gives it: $outcomes.
  own_text: |-
    Policy:
    $rules
  rule: $a $result if $condition.
  rule_unless: $a $result if $condition, unless $exception.
  exclusive: "At most one of these is true of $a: $options."
  range: Every $noun $least and $most. That figure is $unit.
  case: |-
    Case:
    $facts

# A policy's results: amounts, categories and lists. $row is "row" in a table, and "line" among sentences.
results:
  prompt: |-
    Decide one case under a policy.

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
  answer:
    number: <the exact number, in digits>
    choice: <one of the values>
    set: <the values, separated by commas>
  completing:
    number: 'Which number fills the blank? "$text"'
    category: 'Which one fills the blank in "$text": $names?'
  naming:
    number: What is $name in this case?
    category: "What is $name in this case: $names?"
    list: "Which of these does $name include in this case: $names?"
  hits:
    first: "For $names, the first $row that applies counts:"
    unique: "For $names, the $row that applies counts:"
    any: "For $names, any $row that applies counts:"
    collect: "For $names, every $row that applies adds its value to the list:"
    sum: "For $names, the values of every $row that applies are added up:"
    min: "For $names, the lowest value of any $row that applies counts:"
    max: "For $names, the highest value of any $row that applies counts:"
    count: "For $names, each $row that applies counts as 1, whatever its value, and these are added up:"
  otherwise: If none of these applies, $giving.
  terms: |-
    Terms:
    $terms
  term: $name is what fills the blank in "the $noun $phrase".
  flag: $name is yes if the $noun $phrase.
  notes:
    dates: A date minus a date is the number of days from the second to the first. A number beside a date is days.
    round: round(x) is the nearest whole number, and round(x, n) has n decimals. A half is rounded away from zero.
    floor: floor(x) rounds down to a whole number.
    ceiling: ceiling(x) rounds up to a whole number.
    abs: abs(x) is x without its sign.
  range: $name is $values.
  limit: In every case, $condition.

# A case whose facts must be looked up. `written` is added for a model that has `tool_calling: false`.
inquiry:
  prompt: |-
    Decide one case under a policy. You are not told the facts of the case: get them with the tool look_up, one fact for each call. You may make several calls in a turn, and you have $turns turns in all, the last of which must be your answer.

    Answer only when the facts that you have looked up leave no other answer possible. A guess earns nothing, even if it is right. Do not go on looking up once the answer is settled.

    A fact may be unavailable. If the other facts can still settle the answer, give it. If they cannot, answer UNKNOWN and name that fact.

    $context

    Question:
    $question

    $manner
    ANSWER: <$answer; or UNKNOWN, and the name of the unavailable fact>
  manner:
    zero_shot: "When you know enough, reply with exactly this line:"
    cot: "Reason step by step. When you know enough, end your reply with exactly this line:"
  answer:
    boolean: YES or NO
    number: the exact number, in digits
    choice: one of the values
    set: the values, separated by commas
  facts: |-
    The facts that you can look up, and their possible values:
    $facts
  fact: "$name: $meaning$values"
  written: >-
    To use look_up, write a line "LOOK UP: name" for each fact that you want, and end your turn there. The results come
    in the next message. An answer in the same turn as a look-up is ignored.
