// The view lives in the address, so that any of it can be linked to.
import { queryString } from "./api.js";

let onNavigate;

export const currentView = () => Object.fromEntries(new URLSearchParams(location.search));

/** A link to another view. The time zone and theme come along. */
export function linkTo(view) {
  const { tz, theme } = currentView();
  return `./${queryString({ tz, theme, ...view })}`;
}

export const linkWith = (changes) => linkTo({ ...currentView(), ...changes });

export function go(link) {
  history.pushState(null, "", link);
  onNavigate();
}

/** Records a change that the page has already shown. */
export function note(changes) {
  history.replaceState(null, "", linkWith(changes));
}

export function followLinks(showPage) {
  onNavigate = showPage;
  addEventListener("popstate", showPage);
  addEventListener("click", (event) => {
    const link = event.target.closest("a[href^='./']");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (!link.id) {
      scrollTo(0, 0);
      document.querySelector("main").focus({ preventScroll: true });
    }
    go(link.href);
  });
  document.querySelector(".skip").onclick = (event) => {
    event.preventDefault(); // a new fragment would count as a new view
    document.querySelector("main").focus();
  };
}
