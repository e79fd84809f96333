// What every page needs of the browser. Streamlit runs this again with each page, so it sets itself up only once.

if (!window.hasFrame) {
  window.hasFrame = true;

  // The server ends the page's connection on a sign-out, but what is on the screen would stay there.
  setInterval(async () => {
    if ((await fetch("/ui/me").catch(() => null))?.status === 401) location.reload();
  }, 3000);

  // On a narrow screen the menu covers the page, and Streamlit leaves it open after a pick.
  document.addEventListener("click", (event) => {
    if (!event.target.closest?.("[data-testid=stSidebarNavLink]")) return;
    document.querySelector("[data-testid=stSidebarCollapseButton] button")?.click();
  });
}
