import "@fontsource-variable/inter/wght.css";
import "./styles/base.css";
import "./styles/shell.css";
import "./styles/parts.css";
import "./styles/lists.css";
import "./styles/review.css";
import "./styles/timeline.css";
import "./styles/charts.css";
import "./styles/actions.css";
import { render } from "preact";
import { Identity } from "./identity/identity.js";

// A link pasted into an open console changes only the fragment, and an invitation is read as the page loads.
addEventListener("hashchange", () => location.hash.startsWith("#/enrol/") && location.reload());

render(<Identity />, document.body);
