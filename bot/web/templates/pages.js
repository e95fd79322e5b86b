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
for (const undo of document.querySelectorAll("[data-ends-in]")) {
  setTimeout(() => undo.replaceChildren("The time to undo this is over."), 1000 * undo.dataset.endsIn);
}

// A double click must not give a command twice.
let sentAt = -Infinity;
document.addEventListener("submit", (event) => {
  if (event.timeStamp - sentAt < 2000) event.preventDefault();
  else sentAt = event.timeStamp;
});
