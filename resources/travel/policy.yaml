# The travel policy of a fictional company. Its table of hotel allowances is beside it. docs/policies.md explains both.
domain: the travel policy of Quillmere Cartography
noun: trip
categories:
  Grade: {says: "is made by a {} employee", values: [junior, senior, director]}
  Destination: {says: "has the destination class {}", values: [home, abroad, remote]}
numbers:
  Nights: {says: "lasts {} nights", range: [1, 14]}
  rate: {says: "has a hotel rate of {} dollars a night", range: [60, 320]}
  hours: {says: "has a flight of {} hours", range: [1, 15]}
  km: {says: "includes {} kilometres in a private car", range: [0, 900]}
dates:
  booked: {says: "was booked on {}", range: [2026-01-01, 2026-06-30]}
  leaves: {says: "starts on {}", range: [2026-02-01, 2026-07-31]}
limits: [leaves >= booked]
predicates:
  Client: is billed to a client
  Meals: has its meals provided
  Approval: needs a manager's approval
outcomes: [Approval]
rules:
  - {id: late-booking, if: leaves - booked < 14, then: Approval, unless: Client}
  - {id: large-claim, if: [refund > 2000, Grade != director], then: Approval}
results:
  Nightly cap: {says: "has a hotel cap of {} dollars a night"}
  cabin:
    says: "may be flown in {} class"
    first:
      - {id: long-haul, if: [hours >= 10, "Grade in [senior, director]"], is: business}
      - {id: director, if: [Grade = director, hours > 4], is: business}
      - {id: medium-haul, if: {any: [hours > 6, Client]}, is: premium}
      - {id: short-haul, is: economy}
  allowance:
    says: "has a daily allowance of {} dollars"
    first:
      - {id: meals-provided, if: Meals, is: 15}
      - {id: at-home, if: Destination = home, is: 45}
      - {id: away, is: 70}
  mileage: {says: "earns {} dollars of mileage", is: "round(0.42 * min(km, 600))"}
  refund: {says: "is refunded {} dollars in all", is: "Nights * (min(rate, Nightly cap) + allowance) + mileage"}
