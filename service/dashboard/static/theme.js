// Light or dark: the link's choice, else the last one made here, else the system's. Runs before the first paint.
{
  const system = matchMedia("(prefers-color-scheme: dark)");
  const apply = (theme) => {
    document.documentElement.dataset.theme = theme ?? (system.matches ? "dark" : "light");
    dispatchEvent(new Event("themechange"));
  };
  let chosen = new URLSearchParams(location.search).get("theme") ?? localStorage.getItem("theme");
  apply(chosen);
  system.addEventListener("change", () => apply(chosen));
  addEventListener("click", (event) => {
    if (event.target.id !== "theme") return;
    chosen = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
    localStorage.setItem("theme", chosen);
    const address = new URL(location);
    if (address.searchParams.has("theme")) address.searchParams.set("theme", chosen);
    history.replaceState(null, "", address);
    apply(chosen);
  });
}
