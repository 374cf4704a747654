// Shows the page that the address names, and keeps the frame around it up to date.
import { h, patch } from "./core/dom.js";
import { connect, live, onEvent } from "./core/live.js";
import { Scope } from "./core/scope.js";
import { currentView, followLinks, linkTo } from "./core/view.js";
import { distinct } from "./parts/alert_parts.js";
import { problem } from "./parts/layout.js";
import { fetchPlotly } from "./parts/plotly.js";
import { feedSign, signs, totals } from "./parts/signs.js";

const PAGES = { overview: "Overview", alerts: "Alerts", campaigns: "Campaigns", topics: "Topics", try: "Try it", models: "Models" };
const DETAILS = { topic: "overview", campaign: "campaigns" };

const main = document.querySelector("main");
let scope;

function pageName() {
  const view = currentView();
  if (view.campaign) return "campaign";
  if (view.page) return Object.hasOwn(PAGES, view.page) ? view.page : "overview";
  return view.topic ? "topic" : "overview";
}

async function showPage() {
  scope?.close();
  const own = (scope = new Scope());
  const [name, view] = [pageName(), currentView()];
  const focused = document.activeElement.id;
  document.title = `${view.campaign ?? view.topic ?? PAGES[name]} · Moodwire`;
  if (name in DETAILS) fetchPlotly(); // these pages have a chart
  let content;
  try {
    const { default: page } = await import(`./pages/${name}.js`);
    if (own.closed) return;
    content = page(view, own);
    showFrame();
  } catch (error) {
    content = problem(error);
  }
  main.replaceChildren(content);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

function showFrame() {
  const current = DETAILS[pageName()] ?? pageName();
  const links = Object.entries(PAGES).map(([page, title]) =>
    h("a", { href: linkTo(page === "overview" ? {} : { page }), "aria-current": page === current && "page" },
      title, page === "alerts" && live.firing.length > 0 && h("span.badge.firing", distinct(live.firing).length)));
  patch(document.querySelector("nav"), links);
  patch(document.getElementById("feed"), feedSign(live));
  patch(document.getElementById("signs"), signs(live));
  patch(document.getElementById("totals"), totals(live.status));
}

followLinks(showPage);
onEvent(showFrame);
connect();
showPage();
