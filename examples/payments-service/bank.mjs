/** The executor's own refusal. The gate knows nothing of balances. */
export class Declined extends Error {}

/** A bank in memory. */
export class Bank {
  transfers = [];

  constructor(balance) {
    this.balance = balance;
  }

  /** `reference` lets someone find out later whether a transfer that gave no answer went through. */
  async transfer({ reference, invoice, amount }) {
    if (!(amount > 0)) throw new Declined("The amount must be above zero.");
    if (amount > this.balance) throw new Declined("The balance is too low.");
    this.balance -= amount;
    this.transfers.push({ reference, invoice, amount });
  }
}
