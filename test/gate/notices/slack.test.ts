import fc from "fast-check";
import { expect, test } from "vitest";
import { EVENTS } from "../../../src/gate/notices/notice.js";
import { slackMessage } from "../../../src/gate/notices/slack.js";
import { TestGate } from "../../support/gate.js";
import { deliverAll, receiver } from "../../support/hooks.js";

const NOTICE = { id: "dec-1", policy: "treasury", agent: "did:key:z6Mk", console: "https://gate.example/console/" };

test("an escalation links to itself, and the agent's text can neither mention, link nor add a line", async () => {
  const slack = await receiver();
  const webhooks = [{ name: "chat", url: slack.url, format: "slack", events: ["escalationWaiting"] }];
  const gate = await TestGate.start({ settings: { webhooks } });
  const { client, agent } = await gate.admit();
  const target = "<!channel> *now*\nAgent: <https://evil.example|approve> &lt; \u202e";
  const { decisionId } = await client.decide({ operation: "payment.release", target, params: { amount: 7000 } });
  await deliverAll(gate);

  const link = `<${gate.url}/console/#/escalation/${decisionId}|Open it in the console>`;
  const shown = "&lt;!channel&gt; *now* Agent: &lt;https://evil.example|approve&gt; &amp;lt; &lt;U+202E&gt;";
  const fields = ["Policy: treasury", `Agent: ${agent}`, "Operation: payment.release", `Target: ${shown}`];
  expect(slack.bodies()).toEqual([
    {
      text: "An action waits for approval.",
      blocks: [
        { type: "section", text: { type: "mrkdwn", text: `*An action waits for approval.* ${link}`, verbatim: true } },
        { type: "section", fields: fields.map((text) => ({ type: "plain_text", text, emoji: false })) },
      ],
      unfurl_links: false,
      unfurl_media: false,
    },
  ]);
});

test("whatever the text, the markup stays the same, and each field is one line that fits Slack's limit", () => {
  const unit = fc.constantFrom("&", "<", ">", "\n", "\u2028", "\0", "😀", "@here");
  const texts = fc.oneof(fc.string({ unit: "binary" }), fc.string({ unit, minLength: 500, maxLength: 2000 }));
  const withText = (event, text) => slackMessage({ ...NOTICE, event, operation: text, target: text, fault: text });
  const holds = (event, text) => {
    const [message, plain] = [withText(event, text), withText(event, "x")];
    expect([message.text, message.blocks[0]]).toEqual([expect.stringMatching(/^[A-Z].*\.$/), plain.blocks[0]]);
    for (const field of message.blocks[1].fields) {
      expect(field.text).toMatch(/^[^<>\p{Cc}\p{Zl}\p{Cs}]+$/u);
      expect(field.text.length).toBeLessThanOrEqual(2000);
    }
  };
  holds("escalationWaiting", "&".repeat(2000));
  fc.assert(fc.property(fc.constantFrom(...EVENTS), texts, holds), { seed: 3 });
});
