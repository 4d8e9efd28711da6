"""The values of a score's `error_kind`, each with what the report says that the model did."""

BACKWARDS, SKIPPED, INVENTED, REVERSED = "link_backwards", "condition_skipped", "fact_invented", "rule_reversed"
CONFUSED, JUMP, STOPPED, PADDED, UNREAD = "names_confused", "jump", "stopped_early", "padded", "unreadable_line"
NOT_ALLOWED, NOT_ENOUGH, CLASHES = "not_allowed", "not_enough", "clash"
FAULT_REMAINS, CONCLUSION_LOST, SPARE_REMOVAL = "fault_remains", "conclusion_lost", "spare_removal"
DID = {
    BACKWARDS: "reads a link backwards",
    SKIPPED: "skips a condition of a rule",
    INVENTED: "invents a fact",
    REVERSED: "uses a rule in reverse",
    CONFUSED: "confuses two names",
    JUMP: "jumps over a step",
    STOPPED: "stops before the answer",
    PADDED: "cites far more than it needs",
    UNREAD: "has a line that cannot be read",
    NOT_ALLOWED: "names a fact of a sort that is not allowed",
    NOT_ENOUGH: "names a fact that does not give the goal",
    CLASHES: "names a fact that contradicts the statements",
    FAULT_REMAINS: "leaves the fault",
    CONCLUSION_LOST: "loses a conclusion that must stay",
    SPARE_REMOVAL: "removes more than it must",
}
