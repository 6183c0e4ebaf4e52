// What the theme leaves out for readers who use a keyboard or a screen reader, or who print.
(() => {
  const boxes = "div.math, span.math, .cell_output .output, .pst-scrollable-table-container, pre";

  function makeScrollingBoxesFocusable() {
    for (const box of document.querySelectorAll(boxes)) {
      if (box.scrollWidth > box.clientWidth) box.tabIndex = 0;
    }
  }

  addEventListener("load", async () => {
    for (const button of document.querySelectorAll(".search-button__button")) {
      button.setAttribute("aria-label", "Search");
    }
    await window.MathJax?.startup?.promise;
    makeScrollingBoxesFocusable();
    new ResizeObserver(makeScrollingBoxesFocusable).observe(document.body);
  });

  addEventListener("beforeprint", () => {
    for (const fold of document.querySelectorAll("article details:not(.hide)")) fold.open = true;
  });
})();
