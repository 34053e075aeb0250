import type { VNode } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { MAX_COUNTED } from "../../views/overview.js";
import { Icon, type IconName } from "../parts/icon.js";
import { inWords } from "../parts/text.js";
import { type Route, useRoute } from "../route.js";
import { ActionScreen } from "../screens/action/action.js";
import { ActivityScreen } from "../screens/activity/activity.js";
import { AgentScreen } from "../screens/agents/agent.js";
import { AgentsScreen } from "../screens/agents/agents.js";
import { ApplicationScreen } from "../screens/application/application.js";
import { LedgerScreen } from "../screens/entries/ledger.js";
import { EscalationScreen } from "../screens/escalation/escalation.js";
import { InsightScreen } from "../screens/insight/insight.js";
import { KeyScreen } from "../screens/key.js";
import { QueueScreen } from "../screens/queue/queue.js";
import { useSession } from "../session.js";
import { Brand } from "./brand.js";
import { IncidentBanners } from "./incident-banners.js";
import { useTitle } from "./use-title.js";

type Section = IconName & ("queue" | "agents" | "activity" | "ledger" | "insight" | "key");

const SECTIONS: [Section, string][] = [
  ["queue", "Queue"],
  ["agents", "Agents"],
  ["activity", "Activity"],
  ["ledger", "Ledger"],
  ["insight", "Insight"],
  ["key", "Your key"],
];

function screenFor({ screen, id, filters }: Route, forgetKey: () => Promise<void>): [Section, VNode] {
  if (screen === "application") return ["queue", <ApplicationScreen key={id} id={id} />];
  if (screen === "escalation") return ["queue", <EscalationScreen key={id} id={id} />];
  if (screen === "agent") return ["agents", <AgentScreen key={id} did={id} />];
  if (screen === "agents") return [screen, <AgentsScreen key={screen} filters={filters} />];
  if (screen === "action") return ["activity", <ActionScreen key={id} id={id} />];
  if (screen === "activity") return [screen, <ActivityScreen key={screen} filters={filters} />];
  if (screen === "ledger") return [screen, <LedgerScreen key={screen} filters={filters} />];
  if (screen === "insight") return [screen, <InsightScreen key={screen} filters={filters} />];
  if (screen === "key") return [screen, <KeyScreen key={screen} forgetKey={forgetKey} />];
  return ["queue", <QueueScreen key="queue" filters={filters} />];
}

export function Shell({ banner, forgetKey }: { banner: VNode; forgetKey(): Promise<void> }): VNode {
  const { waiting } = useSession().overview;
  const route = useRoute();
  const [current, screen] = screenFor(route, forgetKey);
  const count = waiting < MAX_COUNTED ? waiting : `${MAX_COUNTED - 1}+`;
  const main = useRef<HTMLElement>(null);

  // What a page load would do: start at the top, with the keyboard in the new content.
  useEffect(() => {
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [route.screen, route.id]);

  useTitle(main, waiting > 0 ? `(${count}) ` : "", route.id ? inWords(route.screen) : undefined);

  return (
    <div class="shell">
      <header class="sidebar">
        <Brand />
        <nav aria-label="Sections">
          {SECTIONS.map(([name, label]) => (
            <a key={name} href={`#/${name}`} aria-current={name === current ? "page" : undefined}>
              <Icon name={name} />
              {label}
              {name === "queue" && waiting > 0 && <span class="count">{count}</span>}
            </a>
          ))}
        </nav>
      </header>
      <main ref={main} tabIndex={-1} class="stack wide">
        {banner}
        <IncidentBanners />
        {screen}
      </main>
    </div>
  );
}
