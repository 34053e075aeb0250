- { name: tier 1 may look a reservation up, action: get_reservation_details, tier: 1, expect: ALLOW }
- { name: tier 1 may not cancel, action: cancel_reservation, tier: 1, expect: DENY, reason: outOfScope }
- { name: a tool that the policy does not name, action: delete_user, expect: DENY, reason: outOfScope }

- &booking
  name: five travellers and every method that a booking may use
  action: book_reservation
  params: &party
    user_id: ana_1
    cabin: economy
    passengers: [Ana, Ben, Cy, Dee, Eli]
    total_baggages: 0
    nonfree_baggages: 0
    payment_methods:
      - payment_id: credit_card_1
      - payment_id: certificate_1
      - payment_id: gift_card_1
      - payment_id: gift_card_2
      - payment_id: gift_card_3
  signals:
    customer: &profile
      membership: regular
      payment_methods:
        [credit_card_1, credit_card_2, certificate_1, certificate_2, gift_card_1, gift_card_2, gift_card_3, gift_card_4]
  expect: ALLOW
- { <<: *booking, name: a sixth free bag is only observed, params: { <<: *party, total_baggages: 6 } }
- <<: *booking
  name: six travellers
  params: { <<: *party, passengers: [Ana, Ben, Cy, Dee, Eli, Flo] }
  expect: DENY
  rule: party-size
- &mixed
  <<: *booking
  name: two credit cards
  params: { <<: *party, payment_methods: [payment_id: credit_card_1, payment_id: credit_card_2] }
  expect: DENY
  rule: payment-mix
- <<: *mixed
  name: two certificates
  params: { <<: *party, payment_methods: [payment_id: certificate_1, payment_id: certificate_2] }
- <<: *mixed
  name: four gift cards
  params:
    <<: *party
    payment_methods:
      [payment_id: gift_card_1, payment_id: gift_card_2, payment_id: gift_card_3, payment_id: gift_card_4]
- <<: *booking
  name: booking on someone else's card
  params: { <<: *party, payment_methods: [payment_id: credit_card_9] }
  expect: DENY
  rule: booking-payment-not-saved

- &upgrade
  name: basic economy changes cabin on the same flights
  action: update_reservation_flights
  params: &change
    reservation_id: R1
    payment_id: gift_card_1
    flights: [&out { flight_number: HAT010, date: "2030-05-20" }, &back { flight_number: HAT011, date: "2030-05-27" }]
  signals: { holder: *profile, reservation: { cabin: basic_economy, flights: [*out, *back] } }
  expect: ALLOW
- <<: *upgrade
  name: basic economy moves a date
  params: &later { <<: *change, flights: [*out, { <<: *back, date: "2030-05-28" }] }
  expect: DENY
  rule: basic-economy
- <<: *upgrade
  name: basic economy drops a flight
  params: { <<: *change, flights: [*out] }
  expect: DENY
  rule: basic-economy
- <<: *upgrade
  name: economy moves a date
  params: *later
  signals: { holder: *profile, reservation: { cabin: economy, flights: [*out, *back] } }
- <<: *upgrade
  name: a change paid by certificate
  params: { <<: *change, payment_id: certificate_1 }
  expect: DENY
  rule: change-by-certificate
- <<: *upgrade
  name: a change on someone else's card
  params: { <<: *change, payment_id: credit_card_9 }
  expect: DENY
  rule: change-payment-not-saved

- &bags
  name: one more bag
  action: update_reservation_baggages
  params: &three { reservation_id: R1, payment_id: credit_card_1, total_baggages: 3, nonfree_baggages: 1 }
  signals: { holder: *profile, reservation: { cabin: economy, passengers: 2, total_baggages: 2 } }
  expect: ALLOW
- { <<: *bags, name: an undercharge is only observed, params: { <<: *three, nonfree_baggages: 0 } }
- { <<: *bags, name: one bag fewer, params: { <<: *three, total_baggages: 1 }, expect: DENY, rule: fewer-bags }

- &swap
  name: one traveller replaces another
  action: update_reservation_passengers
  params: { reservation_id: R1, passengers: [Ana, Cy] }
  signals: { reservation: { passengers: 2 } }
  expect: ALLOW
- <<: *swap
  name: a traveller drops out
  params: { reservation_id: R1, passengers: [Ana] }
  expect: DENY
  rule: party-changed

- &cancel
  name: cancelling exactly 24 hours after booking
  action: cancel_reservation
  params: { reservation_id: R1 }
  now: 2030-05-11T09:00:00Z
  signals:
    reservation:
      &trip { cabin: economy, insurance: "no", created_at: 2030-05-10T09:00:00Z, flights: [status: available] }
  expect: ALLOW
- { <<: *cancel, name: cancelling a second later, now: 2030-05-11T09:00:01Z, expect: DENY, rule: no-grounds }
- &late
  <<: *cancel
  name: cancelling late in business
  now: 2030-05-14T09:00:00Z
  signals: { reservation: { <<: *trip, cabin: business } }
- { <<: *late, name: cancelling late with insurance, signals: { reservation: { <<: *trip, insurance: "yes" } } }
- <<: *late
  name: cancelling late after the airline did
  signals: { reservation: { <<: *trip, flights: [status: cancelled] } }
- <<: *late
  name: cancelling a business trip that has begun
  signals: { reservation: { <<: *trip, cabin: business, flights: [status: landed, status: available] } }
  expect: DENY
  rule: already-flown
- { <<: *cancel, name: cancelling while the records are down, signals: { reservation: unknown }, expect: DENY }

- { name: a delay for three travellers, action: send_certificate, params: { amount: 150 }, expect: ALLOW }
- {
    name: more than any party is due,
    action: send_certificate,
    params: { amount: 600 },
    expect: DENY,
    rule: goodwill-amount,
  }
