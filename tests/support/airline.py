"""The rules of tau-bench's airline policy that decide an eligibility or an amount, in our own words."""

# Each of that policy's decisions, with the rule or result that states it. None marks one that we cannot state.
COVERAGE = {
    "only a flight that is available can be booked": "bookable",
    "at most five passengers": "bookable",
    "at most one certificate": "bookable",
    "at most one credit card": "bookable",
    "at most three gift cards": "bookable",
    "payment methods must be in the profile": "bookable",
    "all passengers share their flights and cabin": "bookable",
    "what is left of a certificate is not paid back": "forfeit",
    **{
        f"free bags of a {tier} member in cabin {n}": "each" for tier in ("regular", "silver", "gold") for n in range(3)
    },
    "the price of an extra bag": "bag fee",
    "the price of insurance": "premium",
    "insurance covers health and weather": "insured-cause",
    "basic economy's flights cannot be changed": "change-flights",
    "a change keeps the origin, destination and trip type": "change-flights",
    "a change of flights needs a gift or credit card": "change-flights",
    "kept segments keep their old prices": None,
    "any cabin can be changed, for all flights at once": "change-cabin",
    "a change of cabin costs the difference": "difference",
    "bags can be added and not removed": "change-bags",
    "insurance cannot be added later": "change-insurance",
    "the number of passengers cannot change": "change-people",
    "cancelling within a day": "early",
    "cancelling after the airline did": "airline",
    "cancelling an economy trip with insurance": "insured-cause",
    "cancelling a business trip": "business",
    "no cancelling once a segment is flown": "transfer",
    "a refund takes five to seven business days": None,
    "a certificate for a cancelled flight": "for-cancelling",
    "a certificate for a delay": "for-delay",
    "no certificate unless it is asked for": "gesture",
    "no certificate for an uninsured regular member outside business": "gesture",
}
POLICY = """
noun: booking
categories:
  tier: {says: "belongs to a {} member", values: [regular, silver, gold]}
  cabin: {says: "is in the {} cabin", values: [basic, economy, business]}
  status: {says: "has a flight that is {}", values: [available, delayed, punctual, flying]}
  cause: {says: "is being cancelled over {}", values: [plans, health, weather, the airline]}
  grievance: {says: "has a complaint about {}", values: [nothing, a cancellation, a delay]}
numbers:
  people: {says: "is for {} passengers", range: [1, 7]}
  people after: {says: "would be for {} passengers after the change", range: [1, 7]}
  bags: {says: "has {} checked bags", range: [0, 20]}
  bags after: {says: "would have {} checked bags after the change", range: [0, 20]}
  hours: {says: "was made {} hours ago", range: [0, 200]}
  certificates: {says: "uses {} certificates", range: [0, 3]}
  credit cards: {says: "uses {} credit cards", range: [0, 3]}
  gift cards: {says: "uses {} gift cards", range: [0, 5]}
  fare: {says: "has a fare of {} dollars", range: [50, 900]}
  new fare: {says: "would have a fare of {} dollars in the new cabin", range: [50, 2000]}
  voucher: {says: "has a certificate worth {} dollars", range: [0, 1000]}
predicates:
  Saved: uses only saved payment methods
  Together: keeps its passengers together
  Insured: is insured
  WantsCover: should have insurance after the change
  SameRoute: keeps its route
  AllLegs: changes the cabin on every flight
  Flown: has a flown segment
  Asks: comes with a request for compensation
  Altered: has been changed since the delay
  Bookable: can be made
  Flights: can have its flights changed
  Cabin: can have its cabin changed
  Bags: can have its bags changed
  Cover: can have the insurance that is wanted
  People: can have its passengers changed
  Cancel: can be cancelled
  Transfer: needs a human agent to cancel it
  Gesture: is open to a gesture
outcomes: [Bookable, Flights, Cabin, Bags, Cover, People, Cancel, Transfer, Gesture]
rules:
  - id: bookable
    if: [status = available, people <= 5, certificates <= 1, credit cards <= 1, gift cards <= 3, Saved, Together]
    then: Bookable
  - {id: change-flights, if: [cabin != basic, SameRoute, credit cards + gift cards >= 1], then: Flights}
  - {id: change-cabin, if: AllLegs, then: Cabin}
  - {id: change-bags, if: bags after >= bags, then: Bags}
  - {id: change-insurance, if: {any: [Insured, not WantsCover]}, then: Cover}
  - {id: change-people, if: people after = people, then: People}
  - {id: early, if: hours <= 24, then: Cancel, unless: Flown}
  - {id: airline, if: cause = the airline, then: Cancel, unless: Flown}
  - {id: insured-cause, if: [Insured, "cause in [health, weather]"], then: Cancel, unless: Flown}
  - {id: business, if: cabin = business, then: Cancel, unless: Flown}
  - {id: transfer, if: Flown, then: Transfer}
  - {id: gesture, if: [Asks, {any: ["tier in [silver, gold]", Insured, cabin = business]}], then: Gesture}
results:
  each:
    says: "has {} free bags for each passenger"
    first:
      - {id: regular-basic, if: [tier = regular, cabin = basic], is: 0}
      - {id: regular-economy, if: [tier = regular, cabin = economy], is: 1}
      - {id: regular-business, if: [tier = regular, cabin = business], is: 2}
      - {id: silver-basic, if: [tier = silver, cabin = basic], is: 1}
      - {id: silver-economy, if: [tier = silver, cabin = economy], is: 2}
      - {id: gold-basic, if: [tier = gold, cabin = basic], is: 2}
      - {id: most, is: 3}
  bag fee: {says: "is charged {} dollars for bags", is: "50 * max(0, bags - each * people)"}
  premium:
    says: "is charged {} dollars for insurance"
    first: [{id: insured, if: Insured, is: 30 * people}, {id: uninsured, is: 0}]
  difference: {says: "owes {} dollars for the new cabin", is: (new fare - fare) * people}
  forfeit: {says: "loses {} dollars of its certificate", is: "max(0, voucher - fare * people)"}
  compensation:
    says: "gets a certificate of {} dollars"
    first:
      - {id: for-cancelling, if: [Gesture, grievance = a cancellation], is: 100 * people}
      - {id: for-delay, if: [Gesture, grievance = a delay, Altered], is: 50 * people}
      - {id: no-certificate, is: 0}
"""
