// Back and Reload must lead to an address that decides nothing.
const restAt = document.body.dataset.restAt;
if (restAt) history.replaceState(null, "", restAt);

// One click: the server marks the form only for the approver's own enrolled browser.
const form = document.getElementById("at-once");
const isFresh = performance.getEntriesByType("navigation")[0]?.type === "navigate";
function submitInSight() {
  if (document.visibilityState !== "visible") return;
  document.removeEventListener("visibilitychange", submitInSight);
  form.submit();
}
if (form && isFresh && !document.prerendering) {
  document.addEventListener("visibilitychange", submitInSight);
  submitInSight();
}

// When the undo time is over, so is its button.
const undo = document.querySelector("[data-ends-in]");
if (undo) setTimeout(() => undo.replaceChildren("The time to undo this is over."), 1000 * undo.dataset.endsIn);
