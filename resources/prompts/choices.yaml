# The wording of a question that names candidates. $name is filled in; write $$ for a dollar sign.
# An edit changes the prompts, so the models are asked again.

member: "Which one of these $phrase: $names?"
link: "Which one of these can stand for Y in \"$clause\": $names?"
subclass: "Which one of these classes can stand for Y in \"every Y $phrase\": $names?"
sparql: SELECT ?x WHERE { VALUES ?x { $names } $triple }
