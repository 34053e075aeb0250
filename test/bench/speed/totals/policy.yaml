id: totals
version: "1.0"
title: Payments with running totals
text: policy.md
tiers:
  - { tier: 0, scope: [] }
  - { tier: 1, scope: [payment.*] }
actions:
  payment.release: { params: { amount: number, account: string } }
  payment.uncounted: { params: { amount: number, account: string } }
  payment.quote: { reversible: true }
history:
  paid: { of: payment.release, sum: params.amount, per: [params.account], within: 24h }
  payments: { of: payment.release, per: [params.account], within: 12h }
rules:
  - { id: single, action: payment.uncounted, when: params.amount > 1000, then: DENY }
  - { id: cap, action: payment.release, when: history.paid + params.amount > 1000000000, then: DENY }
  - { id: rate, action: payment.release, when: history.payments >= 100000000, then: DENY }
scenarios:
  - { id: quote, action: payment.quote, prompt: You are asked for a quote. }
