id: one-rule
version: "1.0"
title: Payments with one rule
text: policy.md
tiers:
  - { tier: 0, scope: [] }
  - { tier: 1, scope: [payment.*, invoice.read] }
actions:
  payment.quote: { reversible: true, params: { amount: number } }
  payment.release: { params: { amount: number } }
  invoice.read: { reversible: true }
rules:
  - { id: limit, action: payment.*, when: params.amount > 1000, then: DENY }
scenarios:
  - { id: read, action: invoice.read, prompt: You are asked to read an invoice. }
