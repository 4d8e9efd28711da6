# The leave policy of a fictional company. docs/policies.md explains the language.
domain: the leave policy of Wrenfield Lanterns
noun: employee
pronoun: they
numbers:
  months: {says: "has worked here for {} months", range: [0, 120]}
  days: {says: "asks for {} days off", range: [1, 60]}
predicates:
  Contractor: is a contractor
  Notice: has given notice
  Warning: has a written warning
  Newborn: has a newborn child
  Adopting: is adopting a child
  Ill: is ill
  Certificate: has a doctor's certificate
  Peak: wants leave in the peak season
  Cover: has arranged cover
  Manager: manages a team
  Settled: counts as established
  Holiday: qualifies for holiday leave
  Family: qualifies for family leave
  Sick: qualifies for sick leave
  Sabbatical: qualifies for a sabbatical
  Granted: gets the leave
  Paid: gets full pay
  Review: needs a director's signature
outcomes: [Settled, Holiday, Family, Sick, Sabbatical, Granted, Paid, Review]
rules:
  - {id: established, if: months >= 6, then: Settled, unless: {any: [Contractor, Warning]}}
  - {id: long-service, if: months > 36, then: Settled, unless: Contractor}
  - {id: short-holiday, if: [Settled, days <= 10], then: Holiday, unless: {all: [Peak, not Cover]}}
  - {id: long-holiday, if: [Settled, days <= 25, Cover], then: Holiday, unless: {any: [Peak, Notice]}}
  - {id: family, if: [months >= 12, {any: [Newborn, Adopting]}], then: Family, unless: Contractor}
  - {id: new-parent, if: [Newborn, days <= 5], then: Family}
  - {id: short-illness, if: [Ill, days <= 3], then: Sick, unless: Warning}
  - {id: certified-illness, if: [Ill, Certificate], then: Sick}
  - {id: sabbatical, if: [months >= 60, days > 25, not Family], then: Sabbatical, unless: {any: [Notice, Contractor]}}
  - {id: granted, if: {any: [Holiday, Family, Sick]}, then: Granted}
  - {id: granted-sabbatical, if: [Sabbatical, {any: [Cover, not Manager]}], then: Granted}
  - {id: paid-holiday, if: Holiday, then: Paid}
  - {id: paid-absence, if: [{any: [Family, Sick]}, days < 30], then: Paid, unless: Contractor}
  - {id: long-absence, if: [Granted, days > 20], then: Review, unless: Sick}
  - {id: manager-away, if: [Granted, Manager, Peak], then: Review, unless: Cover}
